-- Behavior that depends on the PostgreSQL version.
BEGIN;
SELECT approval_model, current_setting('server_version_num')::integer / 10000 AS version FROM models \gset
SELECT :version >= 17 AS is_17_or_later, :version >= 18 AS is_18_or_later \gset
SELECT plan(1 + CASE WHEN :'is_17_or_later' THEN 3 ELSE 0 END
              + CASE WHEN :'is_18_or_later' THEN 4 ELSE 0 END);

SELECT $$SELECT unnest(ARRAY[interval '2147483647 mons 2147483647 days 99 hours', '1 day']) AS x,
                generate_series(1, 2) AS y$$ AS max_intervals \gset
SELECT assert_predictions_agree(fit_classifier(:'max_intervals', '{"categorical": ["x"]}'), :'max_intervals',
                                'all prediction paths agree on the largest intervals');

\if :is_17_or_later
SELECT $$SELECT x::interval, y FROM unnest('{-infinity, 1 day, infinity}'::text[]) WITH ORDINALITY t(x, y)$$
  AS infinite_intervals \gset
SELECT is(count_misclassified(fit_classifier(:'infinite_intervals'), :'infinite_intervals'), 0,
          'a tree separates infinite intervals');
SELECT assert_predictions_agree(fit_classifier(:'infinite_intervals'), :'infinite_intervals',
                                'all prediction paths agree on infinite intervals');
SELECT is(dtree.predict(fit_classifier(:'infinite_intervals'), '{"x": "-infinity"}'), '1',
          'a JSON row can contain an infinite interval');
\endif

\if :is_18_or_later
UPDATE loans SET income = 90000, credit_history = true WHERE id = 1
RETURNING dtree.predict(:'approval_model', old) || dtree.predict(:'approval_model', new) AS predictions \gset
SELECT is(:'predictions'::text, 'falsetrue', 'RETURNING can score the old and the new row');
CREATE TABLE derived (monthly integer, credit_history boolean,
                      income integer GENERATED ALWAYS AS (monthly * 12) VIRTUAL);
INSERT INTO derived VALUES (5000, true);
SELECT is(dtree.predict(:'approval_model', d) || value, 'true60000',
          'a virtual generated column is computed')
FROM derived d, dtree.explain_path(:'approval_model', d) WHERE feature = 'income';
SELECT is(value, '60000', 'a virtual generated column is computed inside ROW(...) in FROM')
FROM derived, dtree.contributions(:'approval_model', ROW(monthly, income, credit_history, monthly::text))
WHERE feature = 'income';
CREATE TABLE derived_model AS
SELECT fit_classifier('SELECT i * 30000 AS income, i AS y FROM generate_series(1, 2) i') AS model;
SELECT is(value, '60000', 'a virtual generated column is computed as the only field of ROW(...)')
FROM derived, derived_model, dtree.contributions(model, ROW(income)) WHERE feature = 'income';
\endif

SELECT * FROM finish();
ROLLBACK;
