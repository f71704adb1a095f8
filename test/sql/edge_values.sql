-- Extreme and degenerate thresholds, targets, weights and missing values.
BEGIN;
SELECT plan(58);

SELECT ok(count_misclassified(fit_classifier(rows_sql), rows_sql) = 0
          AND NOT EXISTS (SELECT find_prediction_mismatches(fit_classifier(rows_sql), rows_sql)),
          format('%s separates %s and %s', type, low, high))
FROM (VALUES ('integer', '20180131', '20180132'), ('integer', '-2147483648', '2147483647'),
             ('bigint', '9007199254740992', '9007199254740993'),
             ('bigint', '9223372036854775806', '9223372036854775807'),
             ('bigint', '-9223372036854775808', '9223372036854775807'),
             ('float8', '1e-300', '2e-300'), ('float8', '1.6e308', '1.7e308'),
             ('float8', '1', '1.0000000000000002'), ('float8', '-Infinity', 'Infinity'),
             ('float8', '0', '5e-324'), ('real', '1', '1.0000001'), ('real', '3e38', 'Infinity'),
             ('numeric', '123456789.012345', '123456789.012346'), ('numeric', '1e-400', '2e-400'),
             ('numeric', '-Infinity', 'Infinity'), ('money', '1.00', '1.01'),
             ('date', '-infinity', 'infinity'), ('date', '2020-01-01', '2020-01-02'),
             ('timestamp', '2020-01-01 00:00:00', '2020-01-01 00:00:00.000001'),
             ('timestamptz', '2020-01-01 00:00:00+00', 'infinity'),
             ('time', '23:59:59.999999', '24:00'), ('interval', '1 mon', '30 days 1 us'),
             ('interval', '-178000000 years', '178000000 years')) pairs(type, low, high),
     format('SELECT %2$L::%1$s AS x, 0 AS y UNION ALL SELECT %3$L::%1$s, 1', type, low, high) rows_sql;

SELECT is(get_root_threshold(fit_classifier(format('SELECT x::%s, x AS y FROM (VALUES (0.1), (0.2)) v(x)',
                                                   type))),
          '0.15', 'the threshold is the shortest decimal for ' || type)
FROM unnest(ARRAY['real', 'float8', 'numeric']) type;
SELECT results_eq($$SELECT dtree.predict(fit_classifier(
                                           'SELECT x::real, x AS y FROM (VALUES (0.1), (0.2)) v(x)'),
                                         r)
                    FROM (VALUES (0.15), (0.15000003)) r(x)$$,
                  ARRAY['0.1', '0.2'], 'prediction uses the threshold as it is printed');

SELECT results_eq($$SELECT threshold, predicted_value
                    FROM dtree.nodes(
                      fit_regressor(
                        'SELECT x, 1e12 + (x > 50)::int AS y FROM generate_series(1, 100) x'))$$,
                  $$VALUES ('50.5', 1e12::float8 + 0.5), (NULL, 1e12), (NULL, 1e12 + 1)$$,
                  'a large offset in the target loses no precision');
SELECT results_eq($$SELECT predicted_value, impurity
                    FROM dtree.nodes(fit_regressor(
                                       'SELECT x, 0.1::float8 AS y FROM generate_series(1, 1000) x'))$$,
                  $$VALUES (0.1::float8, 0::float8)$$, 'a constant target gives one exact leaf');
SELECT is(count_leaves(fit_classifier('SELECT x, 1 AS y FROM generate_series(1, 1000) x')), 1,
          'a single class gives one leaf');

SELECT ok(dtree.info(fit_regressor($$SELECT * FROM (VALUES (1, 1::float8), (2, 'NaN'), (3, NULL)) v(x, y)$$))
          @> '{"rows": 1, "rows_skipped": 2}', 'NaN and NULL targets are skipped and counted');
SELECT assert_error($q$SELECT fit_regressor($$SELECT 1 AS x, 'Infinity'::float8 AS y$$)$q$, '22003',
                    '"y" contains Infinity');

SELECT is(fit_classifier('SELECT x, x % 3 AS y, (x IN (4, 9))::int AS w FROM generate_series(1, 20) x',
                         '{"weight": "w"}'),
          fit_classifier('SELECT x, x % 3 AS y, 1 AS w FROM unnest(ARRAY[4, 9]) x', '{"weight": "w"}'),
          'rows with weight 0 do not change the model');
SELECT assert_error(format($q$SELECT fit_classifier($$SELECT 1 AS x, 1 AS y, %L::float8 AS w$$,
                                                    '{"weight": "w"}')$q$,
                           w),
                    '22023', 'column "w"')
FROM unnest(ARRAY['-1', NULL, 'NaN', 'Infinity', '0']) w;
SELECT results_eq(format($q$SELECT samples, probabilities
                            FROM dtree.nodes(fit_classifier(
                                               'SELECT 1 AS x, i = 1 AS y FROM generate_series(1, 4) i',
                                               %L))$q$,
                         options),
                  $$VALUES (4::bigint, '{"true": 0.5, "false": 0.5}'::jsonb)$$,
                  'class weights change no row count')
FROM unnest(ARRAY['{"class_weight": "balanced"}', '{"class_weight": {"t": 3}}']) options;

SELECT results_eq($q$
  SELECT samples, predicted_value, round(impurity::numeric * 3, 12) FROM dtree.nodes(fit_regressor(
    'SELECT * FROM (VALUES (1, 10), (NULL, 12), (NULL, 14), (5, 100), (6, 100)) v(x, y)',
    '{"max_depth": 1}')) WHERE node = 1$q$,
  $$VALUES (3::bigint, 12::float8, 8.0)$$, 'missing values go to the side with the higher gain');
SELECT is(dtree.explain(fit_classifier($$SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (NULL, 'b')) v(x, y)$$),
                        ROW(NULL)),
          'x IS NULL → y = b (100% of 1 row)', 'a split can separate missing from present values');
SELECT is(dtree.predict(fit_classifier(format('SELECT x::real, x > %s AS y FROM generate_series(1, 5) x',
                                              threshold)),
                        ROW(missing::real)),
          (threshold = 1)::text, 'an unseen missing value follows the larger child')
FROM unnest(ARRAY[1, 4]) threshold, unnest(ARRAY[NULL, 'NaN']) missing;

SELECT is(fit_classifier('SELECT x, 1 AS y FROM generate_series(1, 0) x'), NULL,
          'training on no rows returns NULL');
SELECT is(fit_classifier('SELECT 1 AS x, NULL::text AS y'), NULL,
          'training on only NULL targets returns NULL');
SELECT is(count_leaves(fit_classifier(format('SELECT x, x AS y FROM generate_series(1, %s) x', n))), n,
          format('%s rows with distinct labels give one leaf each', n))
FROM unnest(ARRAY[1, 2, 5]) n;

-- Each split of alternating labels separates one row, so the tree reaches the maximum depth.
CREATE TABLE deepest_tree AS
SELECT fit_classifier('SELECT x, x % 2 AS y FROM generate_series(1, 20000) x') AS model;
SELECT is(dtree.info(model) -> 'depth', '1000', 'growth stops at the depth limit')
FROM deepest_tree;
SELECT is((SELECT max(step) FROM dtree.explain_path(model, ROW(20000))), 1001,
          'explain_path handles the maximum depth')
FROM deepest_tree;
SELECT matches(dtree.explain(model, ROW(20000)), '^x > 1000.5 → ',
               'explain handles the maximum depth')
FROM deepest_tree;
SELECT is(cardinality(string_to_array(dtree.to_text(model), E'\n')), 2001,
          'to_text handles the maximum depth')
FROM deepest_tree;
SELECT assert_predictions_agree(model, 'SELECT generate_series(990, 1010) AS x',
                                'to_sql handles the maximum depth')
FROM deepest_tree;
SELECT ok(dtree.to_svg(model) ~ '</svg>' AND dtree.to_dot(model) ~ '1998 -> 2000',
          'to_svg and to_dot handle the maximum depth')
FROM deepest_tree;
SELECT is(needed, 'x > 998 AND x <= 999', 'counterfactual handles the maximum depth')
FROM deepest_tree, dtree.counterfactual(model, ROW(20000), 1);

SELECT * FROM finish();
ROLLBACK;
