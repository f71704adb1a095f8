-- Scoring and training switch to fast paths for many rows or fixed-width rows. The results must
-- equal those of PostgreSQL's own comparisons.
BEGIN;
SELECT plan(22);

-- Trains a tree that separates all `training_values`, and scores 300 copies of them, of
-- `unseen_values` and of NULL. Returns the number of rows on which predict_value and to_sql differ.
CREATE FUNCTION count_sql_mismatches(type text, training_values text[], unseen_values text[])
RETURNS bigint LANGUAGE plpgsql AS $f$
DECLARE
  model bytea := fit_regressor(format(
    'SELECT v::%s AS x, sqrt(n) AS y FROM unnest(%L::text[]) WITH ORDINALITY u(v, n)', type, training_values));
  mismatch_count bigint;
BEGIN
  EXECUTE format('SELECT count(*) FILTER (WHERE dtree.predict_value($1, t) IS DISTINCT FROM (%s)::float8)
                  FROM (SELECT v::%s AS x FROM generate_series(1, 300), unnest($2) v) t', dtree.to_sql(model), type)
  INTO mismatch_count USING model, training_values || unseen_values || NULL::text;
  RETURN mismatch_count;
END $f$;

SELECT is(count_sql_mismatches(type, training_values::text[], unseen_values::text[]), 0::bigint,
          format('predict_value equals to_sql for %s %s', type, left(training_values, 30)))
FROM (VALUES ('real', '{-Infinity,-3,-2,-1e-44,0,1e-44,2,3,Infinity}',
              '{NaN,-0,-2.5,-2.5000002,-2.4999998,2.5,2.5000002,3e38}'),
             ('real', '{NULL,-1,1}', '{NaN,0,-0,1e-45,-1e-45,Infinity,-Infinity}'),
             ('real', '{-1,1,NULL}', '{NaN,0,-0,1e-45,-1e-45,Infinity,-Infinity}'),
             ('float8', '{-Infinity,-3,-2,-1e-320,0,1e-320,2,3,Infinity}',
              '{NaN,-0,-2.5,-2.5000000000000004,2.5,2.5000000000000004}'),
             ('float8', '{NULL,-1,1}', '{NaN,0,-0,5e-324,-5e-324,Infinity,-Infinity}'),
             ('smallint', '{-32768,-32767,-5,0,1,32766,32767}', '{-3,-2,-1,2}'),
             ('integer', '{NULL,-2147483648,-2147483647,-5,0,1,2147483646,2147483647}', '{-3,-2,-1,2}'),
             ('bigint', '{-9223372036854775808,-5,0,1,4294967296,9223372036854775806,9223372036854775807}',
              '{-3,-2,2147483648,2147483649}'),
             ('money', '{-5,0,0.01,7}', '{-2.5,-2.49,3.5,3.51}'),
             ('date', '{-infinity,1999-12-30,2000-01-03,infinity}', '{1999-12-31,2000-01-01,2000-01-02}'),
             ('timestamp', '{-infinity,1999-12-30,2000-01-03,infinity}',
              '{2000-01-01,2000-01-01 00:00:00.000001}'),
             ('time', '{00:00,12:00,24:00}', '{06:00,06:00:00.000001}'),
             ('interval', '{-1 day,1 hour,1 year}', '{0,1 month}'),
             ('numeric', '{-1.5,0,2}', '{NaN,1,1.000001}'),
             ('boolean', '{true,false,NULL}', '{}'),
             ('text', '{"",a,ab,abcdefg,abcdefgh,NULL}', '{b,abcdefgi}'),
             ('char(3)', '{a,b,c}', '{"a  ",d}')) v(type, training_values, unseen_values);

SELECT is(count_sql_mismatches('text',
                               array(SELECT 'c' || i % category_count
                                     FROM generate_series(1, 20 * category_count) i),
                               '{new}'),
          0::bigint, format('predict_value equals to_sql for %s categories', category_count))
FROM generate_series(61, 63) category_count;

SELECT results_eq($q$SELECT DISTINCT first_label, dtree.predict_proba(model, ROW(1), 'm')
                     FROM (SELECT first_label,
                                  fit_classifier(format($$SELECT 1 AS x,
                                                                 unnest(ARRAY[%L, 'm', 'm', 'z']) AS y$$,
                                                        first_label)) AS model
                           FROM unnest('{a,m}'::text[]) first_label) m,
                          generate_series(1, 50)
                     ORDER BY 1$q$,
                  $$VALUES ('a', 0.5::float8), ('m', 0.75)$$,
                  'a constant label argument is looked up again in each model');

-- A text column makes the row width, and so the offsets of later columns, variable.
CREATE TABLE fixed_width AS
SELECT i % 3 = 0 AS a, i / 7.0::float8 AS b, nullif(i % 11, 5)::smallint AS c,
       date '2020-01-01' + i % 13 AS d, i % 2 = 0 AS e, (i * 37 % 101)::bigint AS f, (i * i % 17)::real AS y
FROM generate_series(1, 500) i;
ALTER TABLE fixed_width ADD g integer DEFAULT 4;
INSERT INTO fixed_width SELECT a, b, c, d, e, f, y + 1, 5 FROM fixed_width;
SELECT is((SELECT dtree.to_text(dtree.train_regressor(t, 'y', '{"ccp_alpha": 0}')) FROM fixed_width t),
          (SELECT dtree.to_text(dtree.train_regressor(t, 'y', '{"ccp_alpha": 0, "exclude": ["note"]}'))
           FROM (SELECT text 'abc' AS note, * FROM fixed_width) t),
          'fixed-width and variable-width rows train the same tree');

SELECT * FROM finish();
ROLLBACK;
