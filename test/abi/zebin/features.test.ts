// One process runs all the suites, as clang takes seconds to warm up.

import './images.suite.ts';
import './printf.suite.ts';
import './program-variables.suite.ts';
import './ragged-groups.suite.ts';
