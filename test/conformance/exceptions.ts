/**
 * The tests that are expected to fail. `path` and `name` select them, and `failure` is how they must fail, so that an
 * entry hides no other fault. A test that is listed and passes is reported too.
 */
export const EXCEPTIONS = [];

export function exceptionFor({ path, name }) {
  return EXCEPTIONS.find((each) => each.path.test(path) && (each.name?.test(name) ?? true));
}
