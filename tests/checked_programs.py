"""Programs with checks, and how each check ends under its real runner. A subprocess and each browser must agree."""

_DOUBLE = "def f(x):\n    return x * 2\n\n"

FRAMEWORKS = {
    "unittest": (
        _DOUBLE
        + """import unittest

class Shared:
    def testCamelCase(self):
        self.assertEqual(f(1), 3)

class Cases(Shared, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.one = 1

    def test_a_class(self):
        self.assertEqual(f(self.one), 2)

    def test_b_skipped(self):
        self.skipTest("later")

    @unittest.expectedFailure
    def test_c_expected(self):
        self.fail()

    def test_d_parts(self):
        for n in (0, 1):
            with self.subTest(n):
                self.assertEqual(f(n), 0)

unittest.main()
""",
        "failed, passed, skipped, skipped, failed",
    ),
    "a base that is no test": (
        _DOUBLE
        + """import unittest

class Base(unittest.TestCase):
    __test__ = False

    def test_doubles(self):
        self.assertEqual(f(self.n), 2 * self.n)

class One(Base):
    __test__, n = True, 1

class Parts(unittest.TestCase):
    def test_parts(self):
        for n in (1, 0):
            with self.subTest(n):
                self.assertEqual(f(n), 0)
""",
        "passed, failed",
    ),
    "pytest": (
        _DOUBLE
        + """import pytest

@pytest.fixture
def one():
    return 1

class TestDouble:
    def setup_method(self, method):
        self.two = 2

    def test_method(self, one):
        assert f(one) == self.two

def testCamelCase():
    assert f(1) == 3

@pytest.mark.parametrize("n", [0, 1])
def test_cases(n):
    assert f(n) == pytest.approx(0)

def test_built_in_fixtures(tmp_path, capsys):
    with pytest.raises(TypeError):
        f(None)
    print(tmp_path.exists())
    assert capsys.readouterr().out == "True\\n"

@pytest.mark.skip
def test_skipped():
    assert False
""",
        "passed, failed, passed, failed, passed, skipped",
    ),
    "an unused import of pytest": (_DOUBLE + "import pytest\n\nassert f(1) == 3\n", "failed"),
}

JAVASCRIPT_FRAMEWORKS = {
    "assert": (
        """const assert = require("assert");
assert.equal("5", 5);
assert.strictEqual("5", 5);
assert.deepEqual({ a: 1 }, { a: "1" });
assert.deepStrictEqual([1], ["1"]);
assert.equal([1], [1]);
assert.equal(NaN, NaN);
assert.deepStrictEqual(new Set([1, 2]), new Set([2, 1]));
assert.throws(() => null.a, RangeError);
assert.match("abc", /b/);
assert.rejects(async () => 1);
""",
        "passed, failed, passed, failed, failed, passed, passed, failed, passed, failed",
    ),
    "jest": (
        """const twice = (x) => x * 2;
describe("twice", () => {
  let n;
  beforeEach(() => { n = 1; });
  it("doubles", () => expect(twice(n++)).toBe(2));
  it("starts again", () => expect({ n, gone: undefined }).toEqual({ n: 1 }));
  test.each([[0, 0], [1, 3]])("of %i", (x, y) => expect(twice(x)).toBe(y));
  test.skip("later", () => expect(1).toBe(2));
});
test("waits", async () => await expect(Promise.resolve(twice(1))).resolves.toBe(3));
test("calls back", (done) => setTimeout(done, 1));
test("mocks", () => {
  const mock = jest.fn();
  mock(1);
  expect(mock).toHaveBeenCalledWith(1);
});
test("counts", () => expect.assertions(1));
""",
        "passed, passed, passed, failed, skipped, failed, passed, passed, failed",
    ),
    "node:test": (
        """import test, { describe, it } from "node:test";
import assert from "node:assert/strict";
export const twice = (x) => x * 2;
test("is strict", () => assert.equal(twice(1), "2"));
test("has parts", async (t) => {
  await t.test("one", () => assert.equal(twice(1), 3));
});
test("is put off", { skip: true }, () => assert.fail());
describe("twice", () => {
  it("doubles", (t) => t.assert.ok(twice(1) === 2));
});
""",
        "failed, failed, skipped, passed",
    ),
}
