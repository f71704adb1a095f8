-- The scoring functions are immutable, so no session setting changes their results.
BEGIN;
SELECT plan(42);

-- Money is a count of minor units. The locales have 2, 0 and 3 decimals.
SET LOCAL lc_monetary = 'C';
CREATE TABLE prices AS SELECT x, (x * 12.35)::money AS y FROM generate_series(-3, 4) x;
CREATE TABLE price_models AS
SELECT fit_regressor('TABLE prices') AS amount_model, fit_classifier('TABLE prices') AS label_model,
       fit_classifier('SELECT y AS price, x AS y FROM prices') AS numeric_model,
       fit_classifier('SELECT y AS price, x AS y FROM prices',
                      '{"categorical": ["price"]}') AS categorical_model;
CREATE DOMAIN income AS money CHECK (VALUE >= 0::money);
CREATE FUNCTION assert_money_results(locale text) RETURNS SETOF text LANGUAGE plpgsql AS $f$
BEGIN
  PERFORM set_config('lc_monetary', locale, true);
  RETURN NEXT results_eq(
    'SELECT dtree.predict(amount_model, p, NULL::money), dtree.predict(label_model, p, NULL::money)
     FROM prices p, price_models ORDER BY x',
    'SELECT y, y FROM prices ORDER BY x', locale || ': money predictions are exact');
  RETURN NEXT is(fit_regressor('TABLE prices'), amount_model,
locale || ': training gives the same model')
FROM price_models;
  RETURN QUERY
  SELECT results_eq(
    format('SELECT (%s)::integer FROM (SELECT x, y AS price FROM prices) p ORDER BY x', dtree.to_sql(model)),
    'SELECT x FROM prices ORDER BY x', locale || ': to_sql compares money correctly')
  FROM price_models, unnest(ARRAY[numeric_model, categorical_model]) model;
END $f$;
SELECT assert_money_results(locale)
FROM unnest(ARRAY['C', 'de_DE.UTF-8', 'ja_JP.UTF-8', 'ar_BH.UTF-8']) locale;
SET LOCAL lc_monetary = 'C';
SELECT is(dtree.predict(fit_regressor('SELECT 1 AS x, 2.565 AS y'), ROW(1), NULL::income), '2.57',
          'a prediction can be returned as a domain over money');
SELECT assert_error('SELECT dtree.predict(amount_model, p, NULL::income) FROM prices p, price_models',
                    '23514', 'income');
SELECT assert_error($$SELECT dtree.predict(fit_regressor('SELECT 1 AS x, 1e30 AS y'), ROW(1), NULL::money)$$,
                    '22003', 'out of range');

CREATE FUNCTION make_conversion_query(label text, type text) RETURNS text
RETURN format('SELECT dtree.predict(fit_classifier(%L), ROW(1), NULL::%s)',
              format('SELECT 1 AS x, text %L AS y', label), type);

SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL TimeZone = 'Asia/Kathmandu';
SET LOCAL IntervalStyle = sql_standard;
SELECT results_eq(make_conversion_query(label, type), 'SELECT ' || expected,
                  format('the label %s converts to %s', label, type))
FROM (VALUES
  ('2024-01-02', 'date', 'make_date(2024, 1, 2)'),
  ('2024-01-02 03:04:05.6', 'timestamp(0)', 'make_timestamp(2024, 1, 2, 3, 4, 6)'),
  ('2:30 PM', 'time', 'make_time(14, 30, 0)'),
  ('14:30-02', 'timetz', $$timetz '14:30-02'$$),
  ('-1 day 02:00:00', 'interval', 'make_interval(days => -1, hours => 2)'),
  ('{1,2}', 'integer[]', 'ARRAY[1, 2]'),
  ('[1,3)', 'int4range', 'int4range(1, 3)'),
  ('10.0.0.1', 'inet', $$inet '10.0.0.1'$$)) v(label, type, expected);
SELECT assert_error(make_conversion_query(label, type), sqlstate, 'and cast')
FROM (VALUES ('01/02/2024', 'date', '22P02'), ('today', 'date', '22P02'), ('now', 'timestamp', '22P02'),
             ('now', 'time', '22P02'),
             ('2024-01-02 03:00', 'timestamptz', '42804'), ('14:30', 'timetz', '22P02'),
             ('14:30 EST', 'timetz', '22P02'),
             ('2024-01-02', 'timetz', '22P02'), ('$1,000', 'money', '22P02'),
             ('{01/02/2024}', 'date[]', '42804'),
             ('[today,)', 'daterange', '42804'), ('loans', 'regclass', '42804')) v(label, type, sqlstate);
SELECT assert_error($$SELECT dtree.predict_proba(approval_model, l, ARRAY[current_date])
                      FROM loans l, models$$,
                    '42804', '"label".*session settings');
SET LOCAL bytea_output = escape;
SELECT is(dtree.predict_proba(fit_classifier($$SELECT 1 AS x, text '\x41' AS y$$), ROW(1), 'A'::bytea), 1::float8,
          'a bytea label is read as hexadecimal text');
SELECT is(dtree.predict(fit_classifier($$SELECT make_time(i, 0, 0) AS x, i AS y FROM unnest('{1, 14}'::integer[]) i$$),
                        '{"x": "14:30:00 UTC"}'), '14', 'a time may name UTC');

SELECT * FROM finish();
ROLLBACK;
