// For the test include-directories.cl.
#define BUILD_OPT 1
