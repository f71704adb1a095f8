-- explain, explain_path, info, features, nodes and to_text.
BEGIN;
SELECT plan(16);
SELECT fit_classifier($$
  SELECT * FROM (VALUES (1, 'a', 'no'), (2, 'a', 'no'), (3, 'a', 'no'), (4, 'a', 'yes'), (5, 'a', 'yes'),
                        (4, 'b', 'no'), (NULL, 'b', 'no'), (5, 'c', 'yes')) v(x, kind, y)$$) AS model \gset

SELECT is(dtree.to_text(:'model'), 'all rows → y = no (62% of 8 rows)
├─ x <= 3.5 OR x IS NULL → y = no (100% of 4 rows)
└─ x > 3.5
   ├─ kind = ''b'' → y = no (100% of 1 row)
   └─ kind <> ''b'' → y = yes (100% of 3 rows)', 'to_text prints the tree');
SELECT matches(dtree.to_text(:'model', max_depth => 1),
               'x > 3.5 → y = yes \(75% of 4 rows\) \[2 leaves hidden\]$',
               'to_text reports the number of leaves below max_depth');
SELECT results_eq(format($$SELECT * FROM dtree.explain_path(%L, '{"x": 4.25, "kind": "z"}')$$, :'model'),
                  $$VALUES (0, 1, 0, 'x', '4.25', 'x > 3.5', 'value', 8::bigint, 0.46875::float8, 'no',
                            0.375::float8, NULL::float8),
                           (0, 2, 2, 'kind', 'z', 'kind <> ''b''', 'other', 4, 0.375, 'yes', 0.75, NULL),
                           (0, 3, 4, NULL, NULL, NULL, NULL, 3, 0, 'yes', 1, NULL)$$,
                  'explain_path returns one row per visited node');
SELECT results_eq(
  format($$SELECT value, condition, route FROM dtree.explain_path(%L, ROW(NULL, 'a'), 0) LIMIT 1$$, :'model'),
  $$VALUES (NULL, 'x IS NULL', 'missing')$$, 'explain_path reports the route of a missing value');
SELECT is_empty($$SELECT * FROM dtree.explain_path(NULL, ROW(1))$$,
                'explain_path returns no rows for a NULL model');
SELECT results_eq(format($$SELECT node, parent, depth, feature, threshold, categories, missing_left,
                                  other_left, left_child, right_child, weight, gain, probabilities
                           FROM dtree.nodes(%L) WHERE node < 3$$,
                         :'model'),
                  $$VALUES (0, NULL::int, 0, 'x', '3.5', NULL::text[], true, NULL::bool, 1, 2, 8::float8,
                            0.28125::float8, '{"no": 0.625, "yes": 0.375}'::jsonb),
                           (1, 0, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 4, NULL,
                            '{"no": 1, "yes": 0}'),
                           (2, 0, 1, 'kind', NULL, '{b}', false, false, 3, 4, 4, 0.375,
                            '{"no": 0.25, "yes": 0.75}')$$,
                  'nodes returns the splits and statistics');
SELECT results_eq(format('SELECT * FROM dtree.features(%L)', :'model'),
                  $$VALUES (1, 'x', 'integer', 0.6::float8, true, 1::bigint, '1', '5', NULL::text[]),
                           (2, 'kind', 'text', 0.4, true, 0, NULL, NULL, '{a,b,c}')$$,
                  'features returns the importances, ranges and categories');
SELECT is(dtree.info(:'model'), '{"task": "classification", "method": "tree", "target": "y", "labels": ["no", "yes"],
  "rows": 8, "rows_skipped": 0, "left_out": {}, "trees": 1, "leaves": 3, "depth": 2, "format_version": 1,
  "options": {"method": "tree", "criterion": "gini", "ccp_alpha": 0, "min_category_rows": 5, "seed": 0}}',
          'info returns the metadata and effective options');

SELECT is(dtree.explain(approval_model, ROW(30, 60000, true, 'car')),
          'income > 50000 AND credit_history → approved = true (100% of 360 rows)',
          'explain returns the rule and the prediction')
FROM models;
SELECT is(dtree.explain(fit_regressor('SELECT x, x / 10 AS y FROM generate_series(0, 29) x'), ROW(15)),
          '9.5 < x <= 19.5 → y = 1 (mean of 10 rows)',
          'explain merges the conditions on one feature into a range');
SELECT is(dtree.explain(fit_classifier('SELECT 1 AS x, y, y AS w FROM unnest(ARRAY[1, 3]) y',
                                       '{"weight": "w"}'),
                        ROW(1)),
          'always → y = 3 (probability 75%, from 2 rows)',
          'explain does not present a weighted probability as a fraction of rows');
SELECT is(dtree.explain(fit_classifier(format(
                                         'SELECT x AS %I, x = %L AS y FROM unnest(ARRAY[%2$L, %L, %3$L]) x',
                                         name, category, 'z')),
                        jsonb_build_object(name, category)),
          expected || ' → y = true (100% of 1 row)',
          'explain quotes special characters in names and categories')
FROM (VALUES ('distance, km', 'O''Brien', $$"distance, km" = 'O''Brien'$$),
             ('a"b', 'a\b', $$"a""b" = 'a\b'$$),
             ('größe', '</text><script>', $$"größe" = '</text><script>'$$),
             ('select', '', $$"select" = ''$$)) v(name, category, expected);

SELECT ok(count(*) > 0 AND count(*) = count(*) FILTER (
            WHERE obj_description(oid) IS NOT NULL AND proargnames IS NOT NULL AND proparallel = 's'),
          'every function has a comment and argument names, and is parallel safe')
FROM pg_proc WHERE pronamespace = 'dtree'::regnamespace;

SELECT * FROM finish();
ROLLBACK;
