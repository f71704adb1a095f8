-- Training on typical tables: sorted by class, with keys and names, or with dates stored as text.
BEGIN;
SELECT plan(23);

CREATE TABLE iris (id serial, a real, b real, c real, d real, y integer);
\copy iris (a, b, c, d, y) FROM '/usr/lib/python3/dist-packages/sklearn/datasets/data/iris.csv' (FORMAT csv, HEADER)
SELECT is(get_feature_names(dtree.train_classifier(i, 'y')), '{a,b,c,d}',
          'a serial id is not a feature')
FROM iris i;
SELECT is(get_feature_names(fit_classifier('SELECT * FROM iris WHERE id % 5 <> 0')), '{a,b,c,d}',
          'a serial id is not a feature in a subquery');
SELECT is((SELECT feature FROM dtree.nodes(fit_classifier('TABLE iris')) WHERE node = 0), 'c',
          'the first of two equally good features is chosen');
SELECT cmp_ok((dtree.info(fit_classifier('TABLE iris',
                                         '{"cv": 3, "metric": "accuracy"}')) #> '{cv,score}')::numeric,
              '>', 0.9, 'cross-validation works on a table sorted by class');
CREATE TABLE iris_models AS
SELECT method, fit_model(method, 'classifier', 'TABLE iris') AS model
FROM unnest('{tree, forest, boost}'::text[]) method;
CALL force_parallel_plans();
SELECT matches(get_plan($$SELECT dtree.train_classifier(t.*, 'y') FROM (SELECT * FROM iris) t$$),
               'PARTIAL dtree', 'the unsorted scan is parallel');
SELECT ok(fit_model(method, 'classifier', 'SELECT * FROM iris ' || order_by) = model,
          format('%s: the row order "%s" gives the same model', method, order_by))
FROM iris_models, unnest(ARRAY['ORDER BY id DESC', 'ORDER BY md5(id::text)', '']) order_by;

CREATE TABLE passengers AS
SELECT id, 'name ' || id AS name, 'ticket ' || id / 2 AS ticket,
       CASE WHEN has_cabin THEN 'cabin ' || id END AS cabin, is_woman, get_byte(random_bytes, 2) % 60 AS age,
       get_byte(random_bytes, 3) < 30 + 130 * is_woman::integer + 80 * has_cabin::integer AS y
FROM generate_series(1, 3000) id, sha256(id::text::bytea) random_bytes,
     LATERAL (SELECT get_byte(random_bytes, 0) < 90 AS is_woman,
                     get_byte(random_bytes, 1) < 90 AS has_cabin) t;
CREATE FUNCTION compute_test_metric(model bytea, metric text) RETURNS float8
RETURN (SELECT dtree.evaluate(model, p) -> metric
        FROM (SELECT name, ticket, left(cabin, 1) AS cabin, is_woman, age, y
              FROM passengers WHERE id > 900) p)::float8;
SELECT ok(compute_test_metric(with_identifiers, 'accuracy')
            > compute_test_metric(without_identifiers, 'accuracy') - 0.03
          AND used,
          method || ': identifier columns do not reduce accuracy, and a missing cabin is used')
FROM iris_models, fit_model(method, 'classifier', 'SELECT * FROM passengers WHERE id <= 900') with_identifiers,
     fit_model(method, 'classifier', 'SELECT left(cabin, 1) AS cabin, is_woman, age, y
                                      FROM passengers WHERE id <= 900') without_identifiers,
     dtree.features(with_identifiers)
WHERE name = 'cabin';

CREATE FUNCTION fit_boosted(options jsonb) RETURNS bytea
RETURN fit_model('boost', 'classifier', 'SELECT * FROM passengers WHERE id <= 900',
                 '{"learning_rate": 0.3}' || options);
SELECT cmp_ok(compute_test_metric(early_stopped, 'log_loss'), '<',
              compute_test_metric(fixed_size, 'log_loss'),
              'early stopping keeps the best round, not round ' || round_count)
FROM fit_boosted('{}') early_stopped,
     unnest(ARRAY[1, (dtree.info(early_stopped) -> 'trees')::integer + 20]) round_count,
     fit_boosted(jsonb_build_object('early_stopping', false, 'n_trees', round_count)) fixed_size;

SELECT matches(dtree.info(fit_model('tree', 'classifier',
                                    $$SELECT (date '2020-01-01' + id)::text AS day, a, y
                                      FROM iris$$)) #>> '{left_out,day}',
               'cast it to date', 'info suggests a cast for a text column that contains dates');
SELECT matches(dtree.to_svg(fit_model(method, 'classifier', 'TABLE passengers')),
               CASE method WHEN 'tree' THEN '\(smoothed\)' ELSE 'tree 0, one of' END,
               method || ': the SVG caption describes the tree')
FROM iris_models;

SELECT * FROM finish();
ROLLBACK;
