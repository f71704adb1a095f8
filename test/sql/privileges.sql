-- dtree gives an unprivileged role no additional access. test/client covers installation by such a
-- role.
BEGIN;
SELECT plan(15);

CREATE ROLE analyst;
CREATE TABLE row_restricted AS TABLE loans;
ALTER TABLE row_restricted ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_100_rows ON row_restricted USING (id <= 100);
CREATE TABLE column_restricted AS TABLE loans;
GRANT SELECT ON row_restricted, models TO analyst;
GRANT SELECT (income, credit_history) ON column_restricted TO analyst;
SET LOCAL ROLE analyst;

SELECT is(dtree.info(dtree.train_classifier(g, 'approved')) -> 'rows', '100',
          'training respects row-level security')
FROM row_restricted g;
SELECT is(count(dtree.predict(approval_model, g)), 100::bigint,
          'scoring respects row-level security')
FROM row_restricted g, models;
SELECT assert_error('SELECT dtree.predict(approval_model, p) FROM column_restricted p, models', '42501',
                    'column_restricted');
SELECT assert_error($$SELECT dtree.train_classifier(p, 'approved') FROM column_restricted p$$, '42501',
                    'column_restricted');
SELECT is(count(dtree.predict(approval_model, p)), 840::bigint, 'granted columns can be scored')
FROM (SELECT income, credit_history FROM column_restricted) p, models;
SELECT assert_error($$SET dtree.max_memory = '9GB'$$, '42501', 'dtree.max_memory');
SELECT assert_error('SET dtree.max_threads = 9', '42501', 'dtree.max_threads');
SELECT cmp_ok(count(*), '>', 0::bigint, 'the extension has functions')
FROM pg_proc WHERE pronamespace = 'dtree'::regnamespace;
SELECT is(count(*) FILTER (WHERE NOT prosecdef AND NOT proleakproof
                             AND obj_description(oid, 'pg_proc') IS NOT NULL AND proargnames IS NOT NULL),
          count(*),
          'no function is SECURITY DEFINER or LEAKPROOF, and all have a comment and argument names')
FROM pg_proc WHERE pronamespace = 'dtree'::regnamespace;

-- Row expansion replaces the called function, whose privilege must still be checked.
RESET ROLE;
REVOKE EXECUTE ON FUNCTION dtree.explain(bytea, "any") FROM PUBLIC;
SET LOCAL plan_cache_mode = force_generic_plan;
PREPARE explanations AS
SELECT dtree.explain(approval_model, g)
FROM (SELECT 1 AS income, true AS credit_history OFFSET 0) g, models;
PREPARE predictions AS
SELECT dtree.predict(approval_model, g)
FROM (SELECT 1 AS income, true AS credit_history OFFSET 0) g, models;
SELECT is(get_plan('EXECUTE ' || name) ~ 'score_fields',
          current_setting('dtree.enable_row_expansion')::boolean, 'a superuser caches the plan of ' || name)
FROM unnest('{explanations, predictions}'::text[]) name;
SET LOCAL ROLE analyst;
SELECT assert_error('EXECUTE explanations', '42501', 'function explain');
SELECT assert_error($$SELECT dtree.score_fields(approval_model, 'dtree.explain(bytea, "any")', NULL::text,
                                                NULL, NULL, 1, 2, true, 'a')
                      FROM models$$,
                    '42501', 'function explain');
RESET ROLE;
REVOKE EXECUTE ON FUNCTION dtree.score_fields FROM PUBLIC;
SELECT results_eq('predictions', ARRAY['false'], 'a superuser caches the plan again');
SET LOCAL ROLE analyst;
SELECT results_eq('predictions', ARRAY['false'],
                  'a permitted function needs no privilege on score_fields');

SELECT * FROM finish();
ROLLBACK;
