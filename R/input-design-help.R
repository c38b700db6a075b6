#' Study designs: batches, covariates, repeated samples, censoring and subgroups
#'
#' Few cohorts are two independent groups. These arguments describe yours, and mean the same in
#' [roc_fit()], [roc_area()], [roc_compare()], [rroc_fit()] and [rroc_screen()]. Cut-offs,
#' bootstraps, predictions and validations follow the design of their fit.
#' `vignette("designs")` shows each of them at work.
#'
#' @section Strata:
#' With `strata`, a case is compared only with the controls of its own stratum. The AUC is the mean
#' of the strata's, in which each counts by its size (van Elteren 1960). A marker of the batch alone
#' has an AUC of 0.5. Labels are shuffled only within strata, and folds and bootstrap samples are
#' spread evenly over them.
#'
#' A value that is high in one batch can be low in another, so ranges and cut-offs are quantiles
#' within the stratum. A range is a quantile among all its samples, since the search must not look
#' at the classes. A cut-off is a quantile among its controls (Janes and Pepe 2009).
#' `tidy(fit, "strata")` gives both in the marker's units for each stratum, and `predict()` applies
#' them. The curve is drawn on the cut-offs' scale, and its area is close to the AUC. A tie at the
#' marker's lowest value, such as zeros, has the quantile 0 in every stratum, and so gets one call.
#' For such a marker, a low cut-off can simply mean "detected".
#'
#' A quantile from a few controls fits them better than it will fit new ones. So the curve counts
#' each control as if it were new, and the cases between two controls make the scale finer there.
#' `predict()` of the fit's own samples can thus find a higher specificity than [roc_cutoff()] says.
#'
#' Each stratum is treated by its own size, so a study can mix large sites, small ones and matched
#' sets.
#'
#' | Stratum | Ranges are quantiles of | Cut-offs are quantiles among |
#' |---|---|---|
#' | 8 or more samples | its own values | its own controls |
#' | 3 to 7 | the distances from its mean, in all such strata | its own controls |
#' | A pair | the values of all pairs | the controls of all pairs |
#'
#' For the curve and its cut-offs, the strata of fewer than 8 samples are pooled. If all are that
#' small, cut-offs stay in the marker's units, and the curve's area can be well below the AUC. If
#' all are pairs, ranges stay in those units too.
#'
#' A stratum with two of each class adds DeLong's variance to the AUC's. One with a single case or
#' control adds its distance from the common AUC, with Student's t. The more strata of fewer than 8
#' samples there are, the more each counts by that distance too, so that the interval holds for
#' other such sets. Five or more strata of fewer than 8 samples stay whole in folds and bootstrap
#' samples, and are the units of a cut-off's intervals.
#'
#' @section New strata:
#' A quantile says nothing about a site that the fit has not seen, until it has a reference there.
#' Give `predict()`, [rroc_transform()] or a validation some known `controls` from that site. A
#' cut-off is then the same quantile among them, and a value beyond all of them passes it. A range
#' starts where it did among the fit's own controls. Five are the least, but a specificity of 0.95
#' needs 20 or more. They must not be among the samples judged, or the specificity comes out as
#' planned whatever the truth.
#'
#' @section Covariates:
#' With `covariates`, a case is compared with controls that have the same covariates. The marker's
#' normal scores are regressed on the covariates, and ranges and cut-offs are quantiles of the
#' residuals. For a cut-off the regression is in the controls, each of which is counted as if it
#' were new. For the AUC it is in both classes, so the AUC is close to the curve's area. A tie at
#' the lowest or the highest value, such as "not detected", stays a tie whatever the covariates.
#'
#' A logistic regression gives each sample's chance of being a case. Estimates weight the samples so
#' that both classes have the same covariates (overlap weights, Li et al. 2018), and labels are
#' shuffled within sets of 8 or more samples that have nearly the same chance (Rosenbaum 1984).
#'
#' Both regressions are flexible. A number enters by its normal score, so that its skew does not
#' matter, and gets a natural spline of 3 degrees of freedom, and every two terms their product,
#' unless there are over 300 products. Write `I(age)` to keep a term as it is. In a small study
#' these additions are shrunk, until all terms take at most a tenth of the information, or as much
#' as six terms do. An addition that the class clearly follows is always kept. A confounder that a
#' small study cannot show in this way can still bias its AUC.
#'
#' It is an error if the covariates all but separate the classes, or take more than a quarter of the
#' information. That allows about one for every 4 samples in equal classes, or one for each case
#' among many controls.
#'
#' @section Subjects:
#' With `subject`, all samples count, but only subjects are taken as independent. Standard errors
#' follow Obuchowski (1997), with Student's t, and folds and bootstrap samples take whole subjects.
#' The restricted tests shuffle the classes of whole subjects. That cannot keep a covariate matched
#' that varies within a subject, such as a cell's depth, so the tests then also break a marker's
#' ties as if at random.
#'
#' If every subject has both classes, as before and after a treatment, the restricted analysis takes
#' the subjects as matched sets, and swaps the classes within each. For the same comparison in
#' [roc_fit()], give the subjects as `strata`. If only some subjects have both classes, no shuffle
#' is valid for all, and the restricted analysis stops.
#'
#' @section Censored outcomes:
#' With `Surv(time, event)` as the outcome, a case has had the event by the `horizon`. A control is
#' known to be free of it then, as is anyone last seen exactly then. Anyone censored earlier counts
#' in both classes, by their chance of the event given their marker and their time (Li, Greene and
#' Hu 2018). That chance is a Kaplan-Meier estimate among patients with like values, helped by a Cox
#' model of the marker, the strata and the covariates. Standard errors include its estimation.
#'
#' So follow-up may go with the marker. It must not say more about the event than the marker does. A
#' useful marker that also drifts over the years breaks that, and looks too good: add the date of
#' enrolment to `covariates`. At values of the marker where hardly anyone is followed up to the
#' horizon, the chances rest on the Cox model, and so does the AUC.
#'
#' `censoring = "independent"` instead weights the others by the inverse Kaplan-Meier probability of
#' remaining uncensored, within each stratum (Uno et al. 2007; Blanche et al. 2013), as
#' riskRegression does, though that takes someone last seen at the horizon for censored. These
#' weights are biased if follow-up goes with the marker.
#'
#' The restricted analysis needs whole classes for its range and its p-values. A patient who
#' enrolled late can become a case but never a control, so a marker that drifts over the study would
#' seem to find cases. To even that out, some censored patients stand in as controls: a share equal
#' to the odds of the event by their time, over its odds by the horizon. They are chosen without
#' looking at any marker, among patients of the same stratum and like covariates. Of many who were
#' censored at one time, they are spread evenly over each marker's values. They count towards
#' `min_kept`, and as controls in `rauc_cv`.
#'
#' The status is 0/1, FALSE/TRUE, or 1/2 as in `Surv()`. If it is a factor, name the event in
#' `positive`. With more than two levels, the first means censored and the others compete: a
#' competing event makes a control. Negative times are an error. So is a ready-made `Surv()` in
#' which over 5% of the rows have a time but no status, since that is what it makes of a status of
#' 0, 1 and 2.
#'
#' @section Groups:
#' `by`, or a data frame that dplyr has grouped, runs the analysis within each group. The result has
#' a column for the group, as it has for `horizon`. A screen corrects for its markers within each
#' group and horizon. New data need the same column, and each row gets its own group's rule. `by`
#' the outcome itself sets each of its classes against the rest.
#'
#' @section The restricted tests under a design:
#' Shuffling within strata, or by subject, changes the mean and the variance of each part's
#' statistic. So the rzAUC is centred on its exact mean under those shuffles, and divided by the
#' square root of its design effect. Subjects can exchange their classes only if both classes have
#' subjects with as many samples. If not, the search and the tests leave out some samples of the
#' larger subjects, as if at random, and the printout says how many are left. The AUCs and cut-offs
#' use them all. Under covariates, the statistic of the true classes is lowered by the share of the
#' variance that the regression has fitted, since shuffled classes lose that much.
#'
#' @eval document_refusals()
#'
#' @param strata A column of the data, or a vector, that gives each row's batch, site or matched
#'   set.
#' @param covariates A formula such as `~ age + sex`, which can hold factors and splines, or a data
#'   frame of covariates; up to 100 columns. Rows that lack one are dropped and counted.
#' @param subject A column of the data, or a vector, that says whom each sample came from.
#' @param horizon For a `Surv()` outcome, the time by which the event counts; one number or several.
#' @param censoring For a `Surv()` outcome: `"conditional"` lets follow-up go with the marker, and
#'   `"independent"` assumes that it does not.
#' @param by A column of the data, several as in `c(sex, site)`, or a vector: the groups to analyse
#'   apart, up to 1,000. In a table that has a column of that name already, such as `auc`, the
#'   groups are in `by_auc`. See [rocrange-design] for these arguments.
#' @references Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). *Statistics in Medicine* 32,
#'   5381-5397.
#'
#'   Janes H, Pepe MS (2009). *Biometrika* 96, 371-382.
#'
#'   Li F, Morgan KL, Zaslavsky AM (2018). *Journal of the American Statistical Association* 113,
#'   390-400.
#'
#'   Li L, Greene T, Hu B (2018). *Statistical Methods in Medical Research* 27, 2264-2278.
#'
#'   Obuchowski NA (1997). *Biometrics* 53, 567-578.
#'
#'   Rosenbaum PR (1984). *Journal of the American Statistical Association* 79, 565-574.
#'
#'   Uno H, Cai T, Tian L, Wei LJ (2007). *Journal of the American Statistical Association* 102,
#'   527-537.
#'
#'   van Elteren PH (1960). *Bulletin of the International Statistical Institute* 37, 351-361.
#' @name rocrange-design
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' # Matched sets
#' roc_fit(case ~ spontaneous, infert, strata = stratum)
#'
#' # Death within five years, adjusted for age and sex
#' roc_fit(Surv(time, status == 2) ~ bili, survival::pbc, horizon = 1826, covariates = ~ age + sex)
NULL
