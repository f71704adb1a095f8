-- How columns become features, categories and labels.
BEGIN;
SELECT plan(31);

CREATE TABLE mixed (
  "ID" bigint, serial_key serial, identity_key integer GENERATED ALWAYS AS IDENTITY, doc jsonb, tags text[],
  shop_id integer, zip integer, size positive, w real, y text);
INSERT INTO mixed ("ID", shop_id, zip, size, w, y)
SELECT i, i % 3, i % 2, i, 1, i % 3 FROM generate_series(1, 9) i;
CREATE TABLE mixed_model AS
SELECT dtree.train_classifier(m, 'y', '{"weight": "w", "categorical": ["zip"]}') AS model FROM mixed m;
SELECT results_eq('SELECT position, name, type, min, max, categories FROM mixed_model, dtree.features(model)',
  $$VALUES (1, 'shop_id', 'integer', NULL, NULL, '{0,1,2}'::text[]), (2, 'zip', 'integer', NULL, NULL, '{}'),
           (3, 'size', 'integer', NULL, NULL, NULL)$$,
  'keys and columns of unsupported types are not features');
SELECT set_eq($$SELECT jsonb_object_keys(dtree.info(model) -> 'left_out') FROM mixed_model$$,
              ARRAY['ID', 'serial_key', 'identity_key', 'doc', 'tags'],
              'info lists the excluded columns');
SELECT is(get_feature_names(fit_classifier('TABLE mixed', '{"features": ["zip", "ID"]}')), '{zip,ID}',
          '"features" sets the feature order and can include a key');
SELECT is(get_feature_names(fit_classifier('SELECT id, age, approved AS y FROM loans WHERE id % 5 <> 0')),
          '{age}', 'a column named id is excluded in a subquery too');

SELECT is(count_misclassified(fit_classifier(rows_sql), rows_sql), 0,
          format('a tree fits %s categories and %s classes exactly', category_count, class_count))
FROM unnest(ARRAY[33, 65, 257, 5000]) category_count, unnest(ARRAY[2, 3]) class_count,
     format($$SELECT 'c' || l AS x, l %% %s AS y FROM generate_series(1, %s) l, generate_series(1, 20)$$,
            class_count, category_count) rows_sql;

CREATE TABLE passengers AS
SELECT 'name ' || i AS name, (i * 1.5)::text AS fare, CASE WHEN i % 2 = 0 THEN 'cabin ' || i END AS cabin,
       i % 2 = 0 AS y
FROM generate_series(1, 100) i;
CREATE TABLE passenger_model AS SELECT fit_classifier('TABLE passengers') AS model;
SELECT is(dtree.explain(model, '{"cabin": "new"}'), 'cabin IS NOT NULL → y = true (100% of 50 rows)',
          'a column of unique identifiers is split only on IS NULL') FROM passenger_model;
SELECT matches(dtree.info(model) #>> '{left_out,fare}', 'cast it',
               'info suggests a cast for a text column that contains numbers')
FROM passenger_model;
SELECT is((SELECT cardinality(categories)
           FROM dtree.features(fit_classifier('TABLE passengers', '{"min_category_rows": 1}'))
           WHERE name = 'name'),
          100, 'min_category_rows 1 keeps every category');

SELECT results_eq($q$SELECT route, prediction
                     FROM dtree.explain_path(fit_classifier($$SELECT x, x = 'a' AS y
                                                              FROM unnest('{a,b,c}'::text[]) x$$),
                                             ROW('zz'))$q$,
                  $$VALUES ('other', 'false'), (NULL, 'false')$$,
                  'an unseen category follows the larger child');
SELECT is(dtree.predict(fit_classifier($$SELECT CASE WHEN i <= 40 THEN 'rare' || i ELSE 'common' END AS x,
                                                i <= 40 AS y
                                         FROM generate_series(1, 500) i$$),
                        ROW('zz')),
          'true', 'an unseen category follows the infrequent categories if there are any');

SELECT is(dtree.info(fit_classifier(format('SELECT 1 AS x, y FROM unnest(%L::%s[]) y', target_values,
                                           type))) -> 'labels',
          labels::jsonb, 'labels are canonical and sorted for type ' || type)
FROM (VALUES ('integer', '{10,2,-1}', '["-1", "2", "10"]'),
             ('boolean', '{t,f}', '["false", "true"]'),
             ('numeric', '{1.0,1.00,-0.50,12,NaN}', '["-0.5", "1", "12"]'),
             ('numeric', '{1.00000000000000000000000000000000000000000010}',
              '["1.0000000000000000000000000000000000000000001"]'),
             ('real', '{0.1,-0,0,1e20}', '["0", "0.1", "1e+20"]'),
             ('mood', '{sad,glad}', '["glad", "sad"]'),
             ('char(4)', '{b,B}', '["B", "b"]'),
             ('date', '{2020-01-31}', '["2020-01-31"]'),
             ('timestamptz', '{2020-01-31 12:00+02}',
              '["2020-01-31 10:00:00+00"]')) v(type, target_values, labels);
SELECT is(dtree.predict_proba(fit_classifier(
                                'SELECT 1 AS x, y FROM unnest(ARRAY[10, 10, 10, 10, 10, 2, 2, -1]) y'),
                              ROW(1)),
          '{"10": 0.625, "2": 0.25, "-1": 0.125}', 'each probability belongs to its label');
SELECT is(dtree.predict(fit_classifier('SELECT 1 AS x, y FROM unnest(ARRAY[10, 2]) y'), ROW(1)), '2',
          'a tie is resolved in favor of the first label');

SELECT results_eq($$
  SELECT g, name, importance FROM (
    SELECT g, dtree.train_classifier(t, 'y', '{"exclude": ["g"], "max_depth": 3}') AS model
    FROM (SELECT g, CASE WHEN g = 2 THEN i ELSE 7 END AS constant, CASE WHEN g = 2 THEN i END AS nullable,
                 i, i > 5 AS y FROM generate_series(1, 2) g, generate_series(1, 10) i) t GROUP BY g) m,
    dtree.features(model) WHERE used OR importance > 0 ORDER BY g$$,
  $$VALUES (1, 'i', 1::float8), (2, 'constant', 1)$$,
  'constant and all-NULL columns are never used');

CREATE TABLE all_types AS SELECT * FROM generate_random_rows(0.1, 600);
CREATE TABLE all_types_model AS SELECT fit_classifier('TABLE all_types') AS model;
SELECT is(count_misclassified(model, 'TABLE all_types'), 0,
          'a tree on columns of every type fits its training rows')
FROM all_types_model;
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL TimeZone = 'Asia/Kolkata';
SET LOCAL IntervalStyle = sql_standard;
SET LOCAL extra_float_digits = -3;
SET LOCAL search_path = pg_catalog, public;
SELECT ok(fit_classifier('TABLE all_types') = model, 'no setting changes a model') FROM all_types_model;

SELECT * FROM finish();
ROLLBACK;
