// One process runs all the suites, as clang takes seconds to warm up.

import './common.suite.ts';
import './convert.suite.ts';
import './integer.suite.ts';
import './library.suite.ts';
import './overloads.suite.ts';
import './vectors.suite.ts';
