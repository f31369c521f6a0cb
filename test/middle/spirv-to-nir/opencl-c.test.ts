// One process runs all the suites, as clang takes seconds to warm up.

import './atomics.suite.ts';
import './extensions.suite.ts';
import './language.suite.ts';
import './refusals.suite.ts';
import './sub-groups.suite.ts';
