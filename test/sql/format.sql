-- Models stored in every format version still decode without loss.
BEGIN;
SELECT plan(6);
\ir ../data/format-1.sql

SELECT is(dtree.to_text(model), $$all rows → label = y (48% of 40 rows)
├─ kind = 'größe' → label = x (100% of 13 rows)
└─ kind <> 'größe'
   ├─ price <= 2.5 → label = y (100% of 13 rows)
   └─ price > 2.5
      ├─ n <= 3 OR n IS NULL → label = z (100% of 8 rows)
      └─ n > 3 → label = y (100% of 6 rows)$$, 'version 1: a classifier has the same tree')
FROM stored_models WHERE name = 'classifier';
SELECT ok(dtree.info(model)
          @> '{"format_version": 1, "left_out": {"id": "it is a key"}, "options": {"max_depth": 3}}',
          'version 1: info has the same metadata')
FROM stored_models WHERE name = 'classifier';
SELECT is(dtree.predict_value(model, '{"r": 1}'), 2 / 3::float8,
          'version 1: a weighted regressor has the same prediction')
FROM stored_models WHERE name = 'regressor';
SELECT results_eq($$SELECT min, max
                    FROM stored_models s, dtree.features(model) f
                    WHERE s.name = 'regressor' AND f.name = 'day'$$,
                  $$VALUES ('2024-01-01', '2024-01-05')$$, 'version 1: a date feature has the same range');

-- Each decoded model's raw score for one row, and a digest of its contents.
CREATE TEMP VIEW opened AS
SELECT name,
       dtree.predict_raw(model, '{"n": 5, "price": 3.1, "r": null, "day": "2024-03-01", "span": "2 days",
                                  "kind": "kind 7", "label": "x", "a": -999, "b": 0, "c": 0.5}') AS score,
       md5(concat(
         (SELECT array_agg((tree, node, feature, threshold, categories, missing_left, other_left, samples,
                            weight, impurity, prediction, probabilities, predicted_value) ORDER BY tree, node)
          FROM dtree.nodes(model)),
         (SELECT array_agg((f.name, type, missing, min, max, categories) ORDER BY position)
          FROM dtree.features(model) f),
         (SELECT array_agg((options, score) ORDER BY rank) FROM dtree.tuning(model)),
         (SELECT array_agg(dtree.info(model) -> key)
          FROM unnest('{labels, options, cv, oob, threshold}'::text[]) key))) AS content
FROM stored_models;
SELECT set_eq('TABLE opened', 'TABLE stored_answers',
              'every stored model has the same score and contents as when it was stored');

\ir ../data/format-2.sql
SELECT results_eq($$SELECT dtree.info(model) ->> 'format_version',
                           round(dtree.predict_value(model, '{"x": 1}')::numeric, 4)
                    FROM stored_models WHERE name = 'log1p'$$,
                  $$VALUES ('2', round(4 * exp(2.0) - 1, 4))$$,
                  'version 2: a model with the log1p link has the same prediction');

SELECT * FROM finish();
ROLLBACK;
