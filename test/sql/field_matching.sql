-- ROW(...) matches features by position. Every other row matches by name, even if its columns are
-- named f1, f2, ... as the fields of ROW(...) are.
BEGIN;
SELECT plan(43);

CREATE TABLE pairs AS SELECT i AS f1, 100 - i AS f2, i > 50 AS y FROM generate_series(1, 100) i;
CREATE TABLE reversed_model AS SELECT fit_classifier('TABLE pairs', '{"features": ["f2", "f1"]}') AS model;
SELECT model FROM reversed_model \gset

-- Each query counts the rows on which a scalar function and a set-returning function are correct.
SELECT results_eq(format($$SELECT count(*) FILTER (WHERE dtree.predict(%1$s, %2$s)::boolean = (f1 > 50)),
                                  count(*) FILTER (WHERE value = f2::text)
                           FROM reversed_model, %3$s, dtree.explain_path(%1$s, %2$s) WHERE step = 1$$,
                         model_argument, argument, source),
                  'VALUES (100::bigint, 100::bigint)',
                  format('the fields of %s from %s are matched to the right features', argument, source))
FROM (VALUES ('s', 'pairs s'),
             ('s', '(SELECT f1, f2 FROM pairs) s'),
             ('s', '(SELECT f1, f2 FROM pairs OFFSET 0) s'),
             ('s', '(SELECT i, 100 - i FROM generate_series(1, 100) i) s(f1, f2)'),
             ('s', '(SELECT f1, f2 FROM pairs WHERE y UNION ALL SELECT f1, f2 FROM pairs WHERE NOT y) s'),
             ('s', '((SELECT f1 FROM pairs) a CROSS JOIN LATERAL (SELECT 100 - f1 AS f2) b) s'),
             ('s', 'generate_series(1, 100) i LEFT JOIN (SELECT f1, f2 FROM pairs) s ON f1 = i'),
             ('s', 'pairs a JOIN pairs b USING (f1, f2) AS s'),
             ('ROW(f2, f1)', 'pairs a JOIN pairs b USING (f1, f2) AS s'),
             ('ROW(f2, f1)', 'pairs s'),
             ('ROW(f2, f1)', '(SELECT f1, f2 FROM pairs) s'), ('(f2, f1)', 'pairs s')) v(argument, source),
     unnest(ARRAY['model', quote_literal(:'model')]) model_argument;

-- The parser expands these whole-row references into the same kind of node as ROW(...).
CREATE TABLE named_pairs AS SELECT f1 AS a, f2 AS b, y FROM pairs;
CREATE TABLE named_model AS SELECT fit_classifier('TABLE named_pairs', '{"features": ["b", "a"]}') AS model;
SELECT results_eq(format($$SELECT count(*) FILTER (WHERE dtree.predict(model, s)::boolean = (a > 50))
                           FROM named_model, %s$$, source),
                  'VALUES (100::bigint)', format('the row of the join %s is matched by name', source))
FROM unnest(ARRAY['((SELECT a FROM named_pairs) l CROSS JOIN LATERAL (SELECT 100 - a AS b) r) s',
                  'named_pairs l JOIN named_pairs r USING (a, b) AS s']) source;
SELECT is(dtree.evaluate(model, s) ->> 'accuracy', '1.0', 'an aggregate matches the row of a join by name')
FROM named_model, ((SELECT a, y FROM named_pairs) l CROSS JOIN LATERAL (SELECT 100 - a AS b) r) s;

CREATE VIEW both_forms AS
SELECT f1, dtree.predict(model, s)::boolean AS by_name,
       dtree.predict(model, ROW(f2, f1))::boolean AS by_position
FROM reversed_model, (SELECT f1, f2 FROM pairs) s;
SELECT is(count(*), 100::bigint, 'one view can match by name and by position')
FROM both_forms WHERE by_name = (f1 > 50) AND by_position = by_name;
SELECT is(dtree.predict(model, s), 'true', 'a subquery of constants is matched by name')
FROM reversed_model, (SELECT 90 AS f1, 10 AS f2) s;
SELECT is(value, '10', 'a set-returning function matches it by name too')
FROM reversed_model, (SELECT 90 AS f1, 10 AS f2) s, dtree.explain_path(model, s) WHERE step = 1;
SELECT is(dtree.predict(model, ROW(10, 90)), 'true', 'ROW(...) of constants is matched by position')
FROM reversed_model;
SELECT is(dtree.predict(fit_classifier('SELECT f1, y FROM pairs'), s), 'true', 'an extra column is ignored')
FROM (SELECT f1, f2 FROM pairs WHERE f1 = 90) s;
SELECT is(dtree.evaluate(fit_classifier('SELECT f1, y FROM pairs'), s) ->> 'accuracy', '1.0',
          'an aggregate matches by name')
FROM (SELECT f2, f1, y FROM pairs) s;
SELECT assert_error($$SELECT dtree.predict(fit_classifier('SELECT f1 AS a, f2 AS b, y FROM pairs'), s)
                      FROM (SELECT f1, f2 FROM pairs) s$$,
                    '42703', 'no column "a"');
SELECT is(dtree.predict(fit_classifier('SELECT 0 AS f0, f1, y FROM pairs'), ROW(0, 90)), 'true',
          'ROW(...) is matched by position to the default feature names of XGBoost');

-- A record variable does not tell whether ROW(...) produced its value.
CREATE FUNCTION predict_from_variable(model bytea, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE variable record;
BEGIN
  EXECUTE query INTO variable;
  RETURN dtree.predict(model, variable);
END $$;
SELECT is(predict_from_variable(fit_classifier('SELECT f2, y FROM pairs'), 'SELECT 90 AS f1, 10 AS f2'),
          'true', 'a record variable is matched by name');
SELECT assert_error(query, '42702', 'by name or by position')
FROM (VALUES ($$SELECT predict_from_variable(model, 'SELECT 90 AS f1, 10 AS f2') FROM reversed_model$$),
             (format('SELECT dtree.predict(%L, s) FROM (SELECT 90 AS f1, 10 AS f2) s', :'model')),
             ($$DO 'DECLARE variable record; BEGIN SELECT 90 AS f1, 10 AS f2 INTO variable;
                    PERFORM dtree.predict(model, variable) FROM reversed_model; END'$$)) v(query);

-- Constant folding and conditional expressions keep a ROW(...) positional.
SELECT is(dtree.predict(:'model', ROW(10, 90)), 'true', 'ROW(...) of constants with a constant model');
SELECT is(dtree.predict(model, s) || dtree.predict(model, ROW(10, 90)), 'truetrue',
          'a subquery of constants and ROW(...) of constants in one query')
FROM reversed_model, (SELECT 90 AS f1, 10 AS f2) s;
SELECT is(count(*), 50::bigint, 'ROW(...) inside CASE')
FROM pairs, reversed_model WHERE dtree.predict(model, CASE WHEN y THEN ROW(f2, f1) END) = 'true';
PREPARE predict_parameters(bytea, integer, integer) AS SELECT dtree.predict($1, ROW($2, $3));
SELECT results_eq(format('EXECUTE predict_parameters(%L, 10, 90)', :'model'), ARRAY['true'], 'ROW(...) of parameters');

SELECT * FROM finish();
ROLLBACK;
