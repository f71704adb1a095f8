-- entropy, gini, information_gain and split_curve.
BEGIN;
SELECT plan(17);
CREATE SCHEMA tutorial;
SET LOCAL search_path = tutorial, public;
\ir ../../docs/tutorial-tables.sql

SELECT is(ARRAY[dtree.entropy(play), dtree.information_gain(outlook, play),
                dtree.information_gain(humidity, play), dtree.information_gain(windy, play),
                dtree.information_gain(temperature, play)]::numeric(4, 3)[],
          '{0.940, 0.247, 0.152, 0.048, 0.029}',
          'entropy and information gain equal Quinlan''s published values')
FROM tennis;
SELECT results_eq(format($$SELECT threshold, round(impurity::numeric, 4)
                           FROM unnest((SELECT dtree.split_curve(%s, species)
                                        FROM iris WHERE species <> 'setosa' AND %s))
                           ORDER BY impurity LIMIT 1$$,
                         feature, filter),
                  expected, 'split_curve finds the known best split of iris by ' || feature)
FROM (VALUES ('petal_width', 'true', $$VALUES ('1.75', 0.1103)$$),
             ('petal_length', 'true', $$VALUES ('4.75', 0.1265)$$),
             ('petal_length', 'petal_width < 1.75',
              $$VALUES ('4.95', 0.0856)$$)) v(feature, filter, expected);

SELECT is(dtree.gini(x), 0.5::float8, 'equal values are one label, and missing ones are skipped')
FROM unnest('{1.0, 1.00, 2, 2, NULL, NaN}'::numeric[]) x;
SELECT is(dtree.information_gain(x, y), 1::float8,
          'information_gain treats NULL as a separate value')
FROM (VALUES ('', 1), (NULL, 2)) v(x, y);
SELECT is(dtree.entropy(x), NULL, 'entropy of no rows is NULL') FROM generate_series(1, 0) x;
SELECT is(dtree.split_curve(1, x), '{}', 'split_curve of a constant feature is empty')
FROM generate_series(1, 5) x;
SELECT results_eq($$
  SELECT threshold, left_rows, right_rows FROM unnest((
    SELECT dtree.split_curve(x, y) FROM (VALUES (1, 'a'), (2, 'b'), (NULL, 'a')) v(x, y)))$$,
  $$VALUES ('1.5', 2::bigint, 1::bigint), ('Infinity', 2, 1)$$,
  'missing values go to the side with the higher gain');

CREATE TABLE all_types AS SELECT * FROM generate_random_rows(0.5, 3000);
CREATE FUNCTION find_best_curve_point(feature text, criterion text, OUT threshold text, OUT gain float8)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT threshold, gain FROM unnest((SELECT dtree.split_curve(%I, y, $1) FROM all_types))
                  ORDER BY gain DESC LIMIT 1', feature) INTO threshold, gain USING criterion;
END $$;
SELECT ok(every((root.threshold = best.threshold AND abs(root.gain - best.gain) <= 1e-12) IS TRUE),
          'the best point of split_curve is the root split of training')
FROM dtree.features(fit_classifier('TABLE all_types', '{"max_depth": 1}')) f,
     unnest(ARRAY['gini', 'entropy', 'squared_error']) criterion,
     find_best_curve_point(f.name, criterion) best,
     dtree.nodes(run_training(
                   CASE criterion WHEN 'squared_error' THEN 'train_regressor' ELSE 'train_classifier' END,
                   'TABLE all_types',
                   jsonb_build_object('features', f.name, 'max_depth', 1, 'criterion', criterion))) root
WHERE f.name IN ('small', 'select', 'big', 'distance, km', 'a"b', 'größe', 'cash', 'day', 'moment', 'instant',
                 'clock', 'span')
  AND node = 0;

SELECT $$SELECT dtree.entropy(high_cardinality), dtree.gini(span), dtree.information_gain(word, enum_value),
                dtree.split_curve(cash, instant::date - day, 'squared_error')
         FROM all_types WHERE isfinite(day)$$ AS query \gset
CREATE TABLE serial_result AS :query;
CALL force_parallel_plans();
SELECT matches(get_plan(:'query'), 'PARTIAL dtree', 'the plan is parallel');
CREATE TABLE parallel_result AS :query;
SELECT results_eq('TABLE parallel_result', 'TABLE serial_result',
                  'a parallel plan gives the same statistics');

SELECT assert_error(query, sqlstate, pattern)
FROM (VALUES ('SELECT dtree.entropy(point(1, 1))', '42804', '"label" cannot have type point'),
             ('SELECT dtree.split_curve(outlook, play) FROM tennis', '42804', 'information_gain'),
             ($$SELECT dtree.split_curve(1, play, 'squared_error') FROM tennis$$, '42804', 'needs a number'),
             ($$SELECT dtree.split_curve(1, play, 'best') FROM tennis$$, '22023', '"criterion": "best"'),
             ('SELECT dtree.split_curve(x, x) FROM generate_series(1, 1001) x', '54000',
              'squared_error')) v(query, sqlstate, pattern);

SELECT * FROM finish();
ROLLBACK;
