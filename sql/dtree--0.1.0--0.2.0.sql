\echo Use "ALTER EXTENSION dtree UPDATE" to load this file. \quit

-- The planner inserts these functions into plans only, so no stored object depends on them.
DROP FUNCTION dtree.field_group("any");
DROP FUNCTION dtree.grouped_row(text[], "any");
DROP FUNCTION dtree.score_fields(bytea, text, anyelement, "any", text[], "any");

CREATE FUNCTION dtree.score_fields(
    model bytea, function regprocedure, result anyelement, label "any", names text[], VARIADIC fields "any")
  RETURNS anyelement
  AS 'MODULE_PATHNAME', 'dtree_score_fields' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION dtree.score_fields(bytea, regprocedure, anyelement, "any", text[], VARIADIC "any")
  IS 'internal: calls a scoring function with a row that the planner has expanded into columns';

CREATE FUNCTION dtree.from_xgboost(model bytea, options jsonb DEFAULT NULL)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_from_xgboost_binary' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.from_xgboost(bytea, jsonb)
  IS 'a model from the bytes of XGBoost''s UBJSON or JSON file';

-- The internal functions and their C symbols now follow PostgreSQL's naming conventions. Each is
-- renamed and then replaced, which keeps its OID. Dropping it would also drop the aggregates and
-- scoring functions that refer to it, and users' views over those.

ALTER FUNCTION dtree.deserialize(bytea, internal) RENAME TO aggregate_deserialfn;
CREATE OR REPLACE FUNCTION dtree.aggregate_deserialfn(state bytea, unused internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_aggregate_deserialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.aggregate_deserialfn(bytea, internal)
  IS 'internal: deserialization function for all parallel aggregates';

ALTER FUNCTION dtree.train_serialize(internal) RENAME TO train_serialfn;
CREATE OR REPLACE FUNCTION dtree.train_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_train_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_serialfn(internal)
  IS 'internal: serialization function for train_classifier and train_regressor';

ALTER FUNCTION dtree.train_combine(internal, internal) RENAME TO train_combinefn;
CREATE OR REPLACE FUNCTION dtree.train_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_combinefn(internal, internal)
  IS 'internal: combine function for train_classifier and train_regressor';

ALTER FUNCTION dtree.train_finish(internal) RENAME TO train_finalfn;
CREATE OR REPLACE FUNCTION dtree.train_finalfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_train_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_finalfn(internal)
  IS 'internal: final function for train_classifier and train_regressor';

ALTER FUNCTION dtree.collect_labelled(internal, "any", text) RENAME TO train_classifier_transfn;
CREATE OR REPLACE FUNCTION dtree.train_classifier_transfn(state internal, "row" "any", target text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_classifier_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_classifier_transfn(internal, "any", text)
  IS 'internal: transition function for train_classifier';

ALTER FUNCTION dtree.collect_labelled(internal, "any", text, jsonb)
  RENAME TO train_classifier_transfn;
CREATE OR REPLACE FUNCTION dtree.train_classifier_transfn(state internal, "row" "any", target text, options jsonb)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_classifier_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_classifier_transfn(internal, "any", text, jsonb)
  IS 'internal: transition function for train_classifier';

ALTER FUNCTION dtree.collect_valued(internal, "any", text) RENAME TO train_regressor_transfn;
CREATE OR REPLACE FUNCTION dtree.train_regressor_transfn(state internal, "row" "any", target text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_regressor_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_regressor_transfn(internal, "any", text)
  IS 'internal: transition function for train_regressor';

ALTER FUNCTION dtree.collect_valued(internal, "any", text, jsonb) RENAME TO train_regressor_transfn;
CREATE OR REPLACE FUNCTION dtree.train_regressor_transfn(state internal, "row" "any", target text, options jsonb)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_regressor_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_regressor_transfn(internal, "any", text, jsonb)
  IS 'internal: transition function for train_regressor';

ALTER FUNCTION dtree.spread_row(internal) RENAME TO predict_support;
CREATE OR REPLACE FUNCTION dtree.predict_support(request internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_predict_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.predict_support(internal)
  IS 'internal: planner support function for the scoring functions';

ALTER FUNCTION dtree.plot_add(internal, bytea, "any", text, text) RENAME TO plot_transfn;
CREATE OR REPLACE FUNCTION dtree.plot_transfn(state internal, model bytea, "row" "any", x text, y text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_plot_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.plot_transfn(internal, bytea, "any", text, text)
  IS 'internal: transition function for plot';

ALTER FUNCTION dtree.plot_finish(internal) RENAME TO plot_finalfn;
CREATE OR REPLACE FUNCTION dtree.plot_finalfn(state internal)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_plot_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.plot_finalfn(internal)
  IS 'internal: final function for plot';

ALTER FUNCTION dtree.counts_serialize(internal) RENAME TO statistics_serialfn;
CREATE OR REPLACE FUNCTION dtree.statistics_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_statistics_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.statistics_serialfn(internal)
  IS 'internal: serialization function for entropy, gini, information_gain and split_curve';

ALTER FUNCTION dtree.counts_combine(internal, internal) RENAME TO statistics_combinefn;
CREATE OR REPLACE FUNCTION dtree.statistics_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_statistics_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.statistics_combinefn(internal, internal)
  IS 'internal: combine function for entropy, gini, information_gain and split_curve';

ALTER FUNCTION dtree.count_label(internal, "any") RENAME TO impurity_transfn;
CREATE OR REPLACE FUNCTION dtree.impurity_transfn(state internal, label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_impurity_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.impurity_transfn(internal, "any")
  IS 'internal: transition function for entropy and gini';

ALTER FUNCTION dtree.entropy_finish(internal) RENAME TO entropy_finalfn;
CREATE OR REPLACE FUNCTION dtree.entropy_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_entropy_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.entropy_finalfn(internal)
  IS 'internal: final function for entropy';

ALTER FUNCTION dtree.gini_finish(internal) RENAME TO gini_finalfn;
CREATE OR REPLACE FUNCTION dtree.gini_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_gini_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.gini_finalfn(internal)
  IS 'internal: final function for gini';

ALTER FUNCTION dtree.count_pair(internal, "any", "any") RENAME TO information_gain_transfn;
CREATE OR REPLACE FUNCTION dtree.information_gain_transfn(state internal, feature "any", label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_information_gain_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.information_gain_transfn(internal, "any", "any")
  IS 'internal: transition function for information_gain';

ALTER FUNCTION dtree.information_gain_finish(internal) RENAME TO information_gain_finalfn;
CREATE OR REPLACE FUNCTION dtree.information_gain_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_information_gain_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.information_gain_finalfn(internal)
  IS 'internal: final function for information_gain';

ALTER FUNCTION dtree.split_curve_finish(internal) RENAME TO split_curve_finalfn;
CREATE OR REPLACE FUNCTION dtree.split_curve_finalfn(state internal)
  RETURNS dtree.split_point[]
  AS 'MODULE_PATHNAME', 'dtree_split_curve_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_finalfn(internal)
  IS 'internal: final function for split_curve';

ALTER FUNCTION dtree.count_ordered_pair(internal, "any", "any") RENAME TO split_curve_transfn;
CREATE OR REPLACE FUNCTION dtree.split_curve_transfn(state internal, feature "any", label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_split_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_transfn(internal, "any", "any")
  IS 'internal: transition function for split_curve';

ALTER FUNCTION dtree.count_ordered_pair(internal, "any", "any", text) RENAME TO split_curve_transfn;
CREATE OR REPLACE FUNCTION dtree.split_curve_transfn(state internal, feature "any", label "any", criterion text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_split_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_transfn(internal, "any", "any", text)
  IS 'internal: transition function for split_curve';

ALTER FUNCTION dtree.evaluate_serialize(internal) RENAME TO evaluate_serialfn;
CREATE OR REPLACE FUNCTION dtree.evaluate_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_evaluate_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_serialfn(internal)
  IS 'internal: serialization function for evaluate';

ALTER FUNCTION dtree.evaluate_combine(internal, internal) RENAME TO evaluate_combinefn;
CREATE OR REPLACE FUNCTION dtree.evaluate_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_evaluate_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_combinefn(internal, internal)
  IS 'internal: combine function for evaluate';

ALTER FUNCTION dtree.scores_serialize(internal) RENAME TO threshold_curve_serialfn;
CREATE OR REPLACE FUNCTION dtree.threshold_curve_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_serialfn(internal)
  IS 'internal: serialization function for threshold_curve';

ALTER FUNCTION dtree.scores_combine(internal, internal) RENAME TO threshold_curve_combinefn;
CREATE OR REPLACE FUNCTION dtree.threshold_curve_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_combinefn(internal, internal)
  IS 'internal: combine function for threshold_curve';

ALTER FUNCTION dtree.evaluate_add(internal, bytea, "any") RENAME TO evaluate_transfn;
CREATE OR REPLACE FUNCTION dtree.evaluate_transfn(state internal, model bytea, "row" "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_evaluate_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION dtree.evaluate_transfn(internal, bytea, "any")
  IS 'internal: transition function for evaluate';

ALTER FUNCTION dtree.evaluate_finish(internal) RENAME TO evaluate_finalfn;
CREATE OR REPLACE FUNCTION dtree.evaluate_finalfn(state internal)
  RETURNS jsonb
  AS 'MODULE_PATHNAME', 'dtree_evaluate_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_finalfn(internal)
  IS 'internal: final function for evaluate';

ALTER FUNCTION dtree.scores_add(internal, double precision, boolean)
  RENAME TO threshold_curve_transfn;
CREATE OR REPLACE FUNCTION dtree.threshold_curve_transfn(state internal, score double precision, actual boolean)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_transfn(internal, double precision, boolean)
  IS 'internal: transition function for threshold_curve';

ALTER FUNCTION dtree.threshold_curve_finish(internal) RENAME TO threshold_curve_finalfn;
CREATE OR REPLACE FUNCTION dtree.threshold_curve_finalfn(state internal)
  RETURNS dtree.threshold_point[]
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_finalfn(internal)
  IS 'internal: final function for threshold_curve';

ALTER FUNCTION dtree.merge_add(internal, bytea) RENAME TO merge_transfn;
CREATE OR REPLACE FUNCTION dtree.merge_transfn(state internal, model bytea)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_merge_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_transfn(internal, bytea)
  IS 'internal: transition function for merge';

ALTER FUNCTION dtree.merge_serialize(internal) RENAME TO merge_serialfn;
CREATE OR REPLACE FUNCTION dtree.merge_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_merge_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_serialfn(internal)
  IS 'internal: serialization function for merge';

ALTER FUNCTION dtree.merge_combine(internal, internal) RENAME TO merge_combinefn;
CREATE OR REPLACE FUNCTION dtree.merge_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_merge_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_combinefn(internal, internal)
  IS 'internal: combine function for merge';

ALTER FUNCTION dtree.merge_finish(internal) RENAME TO merge_finalfn;
CREATE OR REPLACE FUNCTION dtree.merge_finalfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_merge_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_finalfn(internal)
  IS 'internal: final function for merge';

-- These objects are unchanged, except for the wording of their comments.

COMMENT ON AGGREGATE dtree.train_classifier("any", text)
  IS 'trains a classifier that predicts the column named by target';
COMMENT ON AGGREGATE dtree.train_classifier("any", text, jsonb)
  IS 'trains a classifier that predicts the column named by target';
COMMENT ON AGGREGATE dtree.train_regressor("any", text)
  IS 'trains a regressor that predicts the column named by target';
COMMENT ON AGGREGATE dtree.train_regressor("any", text, jsonb)
  IS 'trains a regressor that predicts the column named by target';
COMMENT ON FUNCTION dtree.predict_value(bytea, "any")
  IS 'the value that a regressor predicts';
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any")
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any", text)
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any", "any")
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';
COMMENT ON FUNCTION dtree.leaf(bytea, "any")
  IS 'the node index of the leaf that the row reaches';
COMMENT ON FUNCTION dtree.explain(bytea, "any")
  IS 'a one-line explanation of the prediction';
COMMENT ON FUNCTION dtree.explain_path(bytea, "any", integer)
  IS 'the decision path of the row, from the root to its leaf';
COMMENT ON FUNCTION dtree.contributions(bytea, "any")
  IS 'the contribution of each feature to the prediction, as exact SHAP values';
COMMENT ON FUNCTION dtree.contributions(bytea, "any", text)
  IS 'the contribution of each feature to the prediction, as exact SHAP values';
COMMENT ON FUNCTION dtree.contributions(bytea, "any", "any")
  IS 'the contribution of each feature to the prediction, as exact SHAP values';
COMMENT ON FUNCTION dtree.info(bytea)
  IS 'the model''s target, size and training options';
COMMENT ON FUNCTION dtree.to_text(bytea, integer, integer)
  IS 'a tree as indented text';
COMMENT ON FUNCTION dtree.to_svg(bytea, integer, integer)
  IS 'a tree as an SVG image';
COMMENT ON FUNCTION dtree.rules(bytea)
  IS 'the conditions of each leaf, as readable text and as SQL';
COMMENT ON FUNCTION dtree.to_sql(bytea)
  IS 'a SQL expression that computes the prediction without the extension';
COMMENT ON FUNCTION dtree.to_sql(bytea, text)
  IS 'a SQL expression that computes a label''s probability without the extension';
COMMENT ON FUNCTION dtree.to_sql(bytea, "any")
  IS 'a SQL expression that computes a label''s probability without the extension';
COMMENT ON AGGREGATE dtree.plot(bytea, "any", text, text)
  IS 'an SVG scatter plot of the rows over the model''s predictions';
COMMENT ON AGGREGATE dtree.information_gain("any", "any")
  IS 'the reduction in entropy from a split with one branch per feature value, in bits';
COMMENT ON FUNCTION dtree.pruning_path(bytea)
  IS 'the cost-complexity pruning path, from the full tree to the root alone';
COMMENT ON FUNCTION dtree.prune(bytea, double precision)
  IS 'the tree after cost-complexity pruning with ccp_alpha';
COMMENT ON FUNCTION dtree.with_threshold(bytea, text, double precision)
  IS 'a copy of a binary classifier that predicts label when its probability is at least p';
COMMENT ON FUNCTION dtree.with_threshold(bytea, "any", double precision)
  IS 'a copy of a binary classifier that predicts label when its probability is at least p';
COMMENT ON AGGREGATE dtree.evaluate(bytea, "any")
  IS 'classification or regression metrics of the model on the rows';
COMMENT ON TYPE dtree.threshold_point IS 'one decision threshold in the result of threshold_curve';
COMMENT ON AGGREGATE dtree.threshold_curve(double precision, boolean)
  IS 'the confusion matrix at every decision threshold';
COMMENT ON FUNCTION dtree.from_json(jsonb)
  IS 'a model from the output of to_json';
COMMENT ON FUNCTION dtree.from_lightgbm(text, jsonb)
  IS 'a model from LightGBM''s text format';
COMMENT ON AGGREGATE dtree.merge(bytea)
  IS 'combines separately trained random forests into one';
