-- extension/pg/numeric.cpp decodes the stored layout of numeric. These tests compare its results
-- with the text from numeric_out, which a cast to text calls.
BEGIN;
SELECT plan(62);

-- Reading from a table also covers one-byte varlena headers and compressed values.
CREATE TABLE magnitudes (description text, x numeric);
INSERT INTO magnitudes VALUES
  ('one digit', 7),
  ('two base-10000 digits', 10001),
  ('a fraction', 12345.6),
  ('trailing zeros', 1200000000.000),
  ('a negative weight', 0.00001234),
  ('the largest weight of the short format', 1e255),
  ('a weight that needs the long format', 1e256),
  ('the largest scale of the short format', 1e-63),
  ('a scale that needs the long format', 1e-64),
  ('a small value in the long format', round(1.5, 100)),
  ('the most digits that are decoded exactly', 12345678901234567890.1234567890123456),
  ('one digit more than is decoded exactly', 12345678901234567890.12345678901234567),
  ('the largest weight', 9e131071),
  ('the smallest weight', 1e-16383),
  ('a compressed value', ('0.' || repeat('1234', 4000))::numeric),
  ('infinity', 'Infinity');
CREATE TABLE cases AS
SELECT description, x FROM magnitudes
UNION ALL SELECT description || ', negated', -x FROM magnitudes
UNION ALL VALUES ('zero', 0), ('zero in the long format', round(0, 100));

CREATE TABLE numeric_model AS
SELECT dtree.train_classifier(t, 'y', '{"ccp_alpha": 0}') AS model
FROM (VALUES (1.0, false), (2.0, true)) t(x, y);

-- Returns the canonical text that dtree derives from the decoded value.
CREATE FUNCTION decode_to_text(x numeric) RETURNS text
RETURN (SELECT value FROM numeric_model, dtree.explain_path(model, ROW(x)) WHERE step = 1);

-- A regressor that is trained on one row predicts that row's target, converted to a double.
CREATE FUNCTION decode_to_double(target numeric) RETURNS double precision
RETURN (SELECT dtree.predict_value(dtree.train_regressor(t, 'y'), ROW(1))
        FROM (SELECT 1 AS x, target AS y) t);

SELECT is(decode_to_text(x), trim_scale(x)::text, 'the text equals numeric_out for ' || description)
FROM cases;
SELECT is(decode_to_text('NaN'), NULL, 'NaN is a missing value');

-- A regression target is limited to a magnitude of 1e100.
SELECT is(decode_to_double(x), x::text::double precision,
          'the double equals the cast for ' || description)
FROM cases WHERE x = 0 OR abs(x) BETWEEN 1e-100 AND 1e100;

-- 2^53 + 1 is halfway between two doubles, so a digit that is truncated decides the rounding.
SELECT is(decode_to_double(x), x::text::double precision, x || ' rounds to the nearest double')
FROM (VALUES (9007199254740993), (9007199254740993 + 1e-40)) t(x);

-- There are 86 exponents and 14 digit counts.
SELECT is(count(*), 86 * 14::bigint, 'the text equals numeric_out for many digit counts and exponents')
FROM generate_series(-300, 300, 7) exponent, generate_series(1, 40, 3) digit_count,
     CAST(left('-9081726354453627180990817263544536271809', digit_count + 1) || 'e' || exponent
          AS numeric) x
WHERE decode_to_text(x) = trim_scale(x)::text;

SELECT * FROM finish();
ROLLBACK;
