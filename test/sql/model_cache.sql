-- A call site caches its decoded model between rows, and must detect any change of the argument.
BEGIN;
SELECT plan(10);
SET LOCAL plan_cache_mode = force_generic_plan;

CREATE TABLE large_model AS
SELECT fit_regressor('SELECT i AS x, hashint4(i) AS y FROM generate_series(1, 1000) i') AS model;
SELECT cmp_ok(length(model), '>', 8192, 'the model is too large to be inline in a table')
FROM large_model;

-- Rows 1 to 99 have the intact model. Row 100 has a copy with the same header and one byte changed.
\set model_copy 'set_byte(model, 5000, get_byte(model, 5000) # (i / 100))'
SELECT assert_error(format('SELECT dtree.predict_value(model_copy, ''{"x": 1}'') FROM %s', source), '22P03',
                    'checksum')
FROM (
  VALUES (format('(SELECT %s AS model_copy FROM large_model, generate_series(1, 100) i OFFSET 0) s',
                 :'model_copy')),
         (format('large_model, generate_series(1, 100) i, LATERAL (SELECT %s AS model_copy) s',
                 :'model_copy')),
         (format('large_model, generate_series(1, 100) i, unnest(ARRAY[%s]) model_copy', :'model_copy')),
         (format(
            '(WITH c AS MATERIALIZED (SELECT %s AS model_copy FROM large_model, generate_series(1, 100) i) TABLE c) s',
            :'model_copy'))) v(source);
SELECT assert_error(format($$SELECT (SELECT dtree.predict_value(model_copy, t)
                                     FROM (SELECT 1 AS x OFFSET 0) t)
                             FROM (SELECT %s AS model_copy
                                   FROM large_model, generate_series(1, 100) i OFFSET 0) s$$,
                           :'model_copy'),
                    '22P03', 'checksum');
SELECT assert_error(format($$SELECT (SELECT dtree.predict_value(string_agg(%s, ''), '{"x": 1}'))
                             FROM large_model, generate_series(1, 100) i GROUP BY i$$, :'model_copy'),
                    '22P03', 'checksum');
SELECT assert_error(format($$SELECT dtree.evaluate(model_copy, t)
                             FROM (SELECT 1 AS x, 1 AS y) t,
                                  (SELECT %s AS model_copy
                                   FROM large_model, generate_series(1, 100) i OFFSET 0) s$$,
                           :'model_copy'),
                    '22P03', 'checksum');

-- Models that the query itself trains are identified by their headers.
SELECT results_eq($$SELECT g, dtree.predict_value(model, '{"x": 7}')
                    FROM (SELECT g,
                                 dtree.train_regressor(t, 'y', '{"features": ["x"], "ccp_alpha": 0}') AS model
                          FROM (SELECT g, x, g * 1000 + x AS y
                                FROM generate_series(1, 3) g, generate_series(1, 900) x) t
                          GROUP BY g ORDER BY g) m$$,
                  'VALUES (1, 1007::float8), (2, 2007), (3, 3007)',
                  'large models of equal size that the query trains are not confused');

-- A row that was built before its type was altered must not be read with the new column types.
CREATE TABLE altered AS SELECT i AS a, i AS b, i > 50 AS y FROM generate_series(1, 100) i;
CREATE FUNCTION score_stale_row() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  model bytea := fit_classifier('SELECT a, y FROM altered');
  stale_row altered := (SELECT t FROM altered t WHERE a = 90);
  current_row altered;
  expected text;
  actual text;
BEGIN
  ALTER TABLE altered ALTER a TYPE real;
  current_row := (SELECT t FROM altered t WHERE a = 90);
  BEGIN
    expected := dtree.predict(model, to_jsonb(stale_row));
  EXCEPTION WHEN OTHERS THEN expected := SQLERRM;
  END;
  BEGIN
    actual := (SELECT (array_agg(dtree.predict(model, CASE i WHEN 1 THEN current_row ELSE stale_row END)))[2]
               FROM generate_series(1, 2) i);
  EXCEPTION WHEN OTHERS THEN actual := SQLERRM;
  END;
  RETURN is(actual, expected, 'a stale row is read or rejected exactly as to_jsonb does');
END $$;
SELECT score_stale_row();

SELECT * FROM finish();
ROLLBACK;
