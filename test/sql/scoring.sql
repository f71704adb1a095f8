-- The prediction functions, the forms of the row argument, and models that vary between rows.
BEGIN;
SELECT plan(25);
SELECT approval_model, income_model FROM models \gset

SELECT is(count(*)
          FILTER (WHERE dtree.predict(approval_model, l) = approved::text
                    AND dtree.predict(approval_model, l, NULL::boolean) = approved
                    AND dtree.predict(approval_model, to_jsonb(l)) = approved::text
                    AND dtree.predict(approval_model, to_json(l)) = approved::text
                    AND dtree.predict(approval_model, ROW(age, income, credit_history, purpose))
                        = approved::text
                    AND dtree.predict_proba(approval_model, l, approved) = 1),
          840::bigint, 'every form of the row argument gives the same prediction')
FROM loans l, models;
SELECT is(dtree.predict(:'approval_model', '{"income": "52000", "credit_history": "yes", "extra": []}'),
          'true', 'an untyped JSON literal can give values as strings');
SELECT is(dtree.predict(:'approval_model', ROW(NULL, ' 52000 ', 't', 'car')), 'true',
          'ROW(...) can contain untyped literals');
SELECT is(dtree.predict(:'approval_model', r), 'true',
          'columns are matched by name, may have other types, and extra ones are ignored')
FROM (SELECT true AS credit_history, point(1, 1) AS location, 50000.2::real AS income) r;
SELECT is(dtree.predict_proba(:'approval_model', ROW(1, 60000, true, ''), 't'), 1::float8,
          'a boolean label can be given as t');
SELECT is(dtree.predict_value(:'income_model', '{"approved": true}'),
          (SELECT avg(income::float8) FROM loans WHERE approved), 'a regressor gives the mean');
SELECT is(dtree.predict(fit_regressor('SELECT 1 AS x, 2.567 AS y'), ROW(1), NULL::numeric(5, 1)), 2.6,
          'a prediction can be returned as numeric');
SELECT is(dtree.predict(fit_regressor('SELECT 1 AS x, 2.567 AS y'), ROW(1), NULL::integer), 3,
          'a prediction can be returned as integer');
SELECT is(dtree.predict(fit_classifier($$SELECT 1 AS x, 'glad' AS y$$), ROW(1), NULL::mood), 'glad',
          'a prediction can be returned as an enum');

SELECT is(dtree.predict(NULL, l), NULL, 'a NULL model gives NULL') FROM loans l LIMIT 1;
SELECT is(dtree.predict(:'approval_model', NULL::loans), NULL, 'a NULL row gives NULL');
SELECT is(dtree.predict(:'approval_model', r), 'true', 'a row of NULLs is scored as missing values')
FROM (SELECT NULL AS income, NULL AS credit_history) r;
SELECT results_eq($$SELECT dtree.predict(approval_model, l)
                    FROM models, generate_series(0, 1) i LEFT JOIN loans l ON id = i ORDER BY i$$,
                  ARRAY[NULL, 'false'], 'the NULL row of an outer join gives NULL');
SELECT results_eq($$SELECT dtree.predict(approval_model, l)
                    FROM models, (SELECT * FROM loans ORDER BY id LIMIT 1) l
                         RIGHT JOIN generate_series(0, 1) i ON id = i
                    ORDER BY i$$,
                  ARRAY[NULL, 'false'], 'the NULL row of an outer-joined subquery gives NULL');

SELECT results_eq($q$
  SELECT dtree.predict(fit_classifier('SELECT x, x > 50 AS y FROM generate_series(1, 100) x'), r)
  FROM (VALUES (50.3), (50.5), (50.7), (1e100)) r(x)$q$, ARRAY['false', 'false', 'true', 'true'],
  'a fraction is not rounded for an integer feature');
SELECT is(dtree.predict(fit_classifier($$SELECT date '2020-01-01' + i AS x, i AS y
                                         FROM generate_series(0, 1) i$$),
                        ROW(timestamp '2020-01-01 23:00')),
          '0', 'a timestamp is accepted for a date feature');

CREATE TABLE all_types AS SELECT * FROM generate_random_rows(0.2, 500);
CREATE TABLE all_types_model AS SELECT fit_classifier('TABLE all_types') AS model;
SET LOCAL TimeZone = 'America/St_Johns';
SELECT is(count(*), 500::bigint, 'JSON and whole rows of every type agree') FROM all_types e, all_types_model
WHERE dtree.leaf(model, e) = dtree.leaf(model, to_jsonb(e) || jsonb_build_object('cash', cash::numeric))
  AND dtree.leaf(model, e) = dtree.leaf(model, (ARRAY[e])[1]);

SELECT is(count(*), 840::bigint, 'the row can come from an outer query') FROM loans l
WHERE (SELECT dtree.predict(approval_model, l, NULL::boolean) FROM models) = approved;
CREATE TABLE reordered AS SELECT purpose, age, credit_history, approved, income FROM loans;
ALTER TABLE reordered DROP COLUMN age;
SELECT is(count(*), 840::bigint, 'a dropped column is ignored')
FROM reordered m WHERE dtree.predict(:'approval_model', m) = approved::text;

SELECT results_eq(format($$SELECT EXISTS (SELECT
                                          FROM models, models b, models c, models d,
                                               (SELECT credit_history, income FROM loans WHERE approved) s
                                          WHERE dtree.predict(%L, s) = o.label)
                           FROM (SELECT 1 AS income, unnest(ARRAY['true', 'false']) AS label OFFSET 0) o$$,
                         :'approval_model'),
                  ARRAY[true, false], 'a row inside a correlated EXISTS is scored correctly');
SELECT results_eq(format($$
  SELECT dtree.predict(%L, ROW(age, income, credit_history, purpose)) FROM loans WHERE id = 1
  GROUP BY ROLLUP (ROW(age, income, credit_history, purpose)) ORDER BY 1$$, :'approval_model'),
  ARRAY['false', NULL], 'the NULL row of a grouping set gives NULL');
CREATE TABLE indexed AS TABLE loans;
CREATE INDEX ON indexed (dtree.predict(:'approval_model', indexed));
INSERT INTO indexed (income) VALUES (1);
ALTER TABLE indexed DROP COLUMN age;
SELECT lives_ok('INSERT INTO indexed (income) VALUES (2)',
                'an index on the whole row still works after DROP COLUMN');

CREATE TABLE group_models AS
SELECT g, dtree.train_regressor(t, 'y', '{"features": ["x"], "max_depth": 20}') AS model
FROM (SELECT g, x, g * 1000 + x AS y
      FROM generate_series(1, 1000) g, generate_series(1, CASE WHEN g < 9 THEN 900 ELSE 2 END) x) t
GROUP BY g;
SELECT is(count(*), 2000::bigint, 'each row gets its own model')
FROM (SELECT g, x FROM generate_series(1, 1000) g, generate_series(1, 2) x ORDER BY random()) r
JOIN group_models USING (g) WHERE dtree.predict_value(model, r) = g * 1000 + x;
CREATE FUNCTION predict_in_loop() RETURNS SETOF double precision LANGUAGE plpgsql AS $$
DECLARE current_model bytea;
BEGIN
  FOR i IN 1..3 LOOP
    SELECT model || '' INTO current_model FROM group_models WHERE g = i;
    RETURN NEXT dtree.predict_value(current_model, ROW(1));
  END LOOP;
END $$;
SELECT results_eq('SELECT predict_in_loop()', ARRAY[1001, 2001, 3001]::float8[],
                  'a reassigned PL/pgSQL variable is decoded again');

CREATE TABLE large_table AS SELECT income, credit_history FROM loans, generate_series(1, 100);
ANALYZE large_table, models;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT matches(get_plan('SELECT dtree.predict((SELECT approval_model FROM models), p) FROM large_table p'),
               'Gather.*Parallel Aware": true.*dtree\.(score_fields|predict)',
               'parallel workers score a large table under the default costs');

SELECT * FROM finish();
ROLLBACK;
