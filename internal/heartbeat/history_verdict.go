package heartbeat

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Review is the verdict on a window of history.
type Review struct {
	Status  Status
	Summary string
	// WithinPercent is the worst path's. It is 0 if there is no path, or a required one is missing.
	WithinPercent float64
	// Paths are those that the criteria select, sorted.
	Paths []PathHistory
	// Incidents are the longest of IncidentCount, in the order that they began.
	Incidents     []Incident
	IncidentCount int64
	Window        Window
	MaxLag        time.Duration
	// Objective is the least WithinPercent that is healthy.
	Objective float64
}

// JudgeHistory requires each path to have been within the criteria for objective percent of the window.
func JudgeHistory(history History, criteria Criteria, objective float64) Review {
	review := Review{Status: NoHeartbeat, Window: history.Window, MaxLag: criteria.MaxLag, Objective: objective}
	if history.Problem != "" {
		review.Summary = fmt.Sprintf("There is no history to judge: %s. Create it, or grant SELECT on it.", history.Problem)
		return review
	}
	if !history.Current.Missing && history.Window.Counted().Length() == 0 {
		review.Status, review.Summary = Unproven, history.Window.whyEmpty()
		return review
	}
	found := findings{Reading: history.Current, Criteria: criteria}
	found.Beats = history.names()
	for _, name := range found.Beats {
		if criteria.selects(found.Kind, name) {
			record := cmp.Or(history.Records[name.PathKey()], &Record{})
			review.Paths = append(review.Paths, newPathHistory(name, *record, history.Window, objective))
			review.IncidentCount += record.BreachCount
			found.judged = append(found.judged, Path{Beat: name})
		}
	}
	review.Incidents = review.longestIncidents()
	found.absentReplicats = absentReplicats(criteria.Replicats, found.judged)
	found.absentSources = found.Kind.absentSources(criteria.Sources, found.judged)
	if found.incomplete() {
		review.Summary = found.absence()
		return review
	}

	ranked := review.Ranked()
	review.Status = Healthy
	review.WithinPercent = ranked[0].WithinPercent
	for _, path := range ranked {
		review.Status = min(review.Status, path.Status)
	}
	review.Summary = review.summary(ranked, history, criteria)
	return review
}

func (w Window) whyEmpty() string {
	if w.Length == 0 {
		return fmt.Sprintf("There is nothing to judge: the period starts at %s, which the database's clock has not passed.", moment(w.Start))
	}
	return fmt.Sprintf("There is nothing to judge: exclude covers all of %s.", w.label())
}

func (w Window) label() string {
	if w.Dated {
		return fmt.Sprintf("the time from %s to %s", moment(w.Start), moment(w.End()))
	}
	return "the last " + span(w.Length)
}

// Ranked has the worst path first.
func (r Review) Ranked() []PathHistory {
	return slices.SortedStableFunc(slices.Values(r.Paths), func(a, b PathHistory) int { return cmp.Compare(a.Within, b.Within) })
}

// names gives a beat for each path, sorted: its newest in the current table, or else one from the window.
func (h History) names() []Beat {
	byKey := map[PathKey]Beat{}
	for _, beat := range h.Current.Beats {
		if other, seen := byKey[beat.PathKey()]; !seen || beat.Sent.After(other.Sent) {
			byKey[beat.PathKey()] = beat
		}
	}
	for key, record := range h.Records {
		if _, seen := byKey[key]; !seen && record.Worst != nil {
			byKey[key] = *record.Worst
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b Beat) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Route(), b.Route()))
	})
}

// summary takes the worst path first.
func (r Review) summary(ranked []PathHistory, history History, criteria Criteria) string {
	worst := ranked[0]
	share := percent(worst.WithinPercent) + " of " + r.Window.label()
	if excluded := r.Window.ExcludedLength(); excluded > 0 {
		share += fmt.Sprintf(" (%s excluded)", span(excluded))
	}
	var sentences []string
	switch {
	case r.Status == Healthy && len(ranked) > 1:
		sentences = append(sentences, fmt.Sprintf("All %d paths were within %s for at least %s: %s.",
			len(ranked), seconds(r.MaxLag), share, list(each(ranked, PathHistory.label))))
	case r.Status == Healthy:
		sentences = append(sentences, fmt.Sprintf("The path %s was within %s for %s.", worst.label(), seconds(r.MaxLag), share))
	default:
		sentences = append(sentences, fmt.Sprintf("The path %s was within %s for %s, short of %v%%.", worst.label(), seconds(r.MaxLag), share, r.Objective))
		sentences = append(sentences, worst.causes(criteria, history.Current.Kind)...)
	}
	// A good record can hide an outage that has only just begun.
	if behind := slices.MaxFunc(ranked, func(a, b PathHistory) int { return cmp.Compare(a.FinalLag, b.FinalLag) }); behind.FinalLag > r.MaxLag {
		wording := "The path %s is %s behind now."
		if r.Window.Dated {
			wording = "The path %s was %s behind at the end."
		}
		sentences = append(sentences, fmt.Sprintf(wording, behind.label(), span(behind.FinalLag)))
	}
	if r.Window.Unfinished {
		sentences = append(sentences, "The period is not over: the figures stop at the database's clock.")
	}
	if listed := int64(len(r.Incidents)); listed < r.IncidentCount {
		sentences = append(sentences, fmt.Sprintf("Only the %d longest of %d incidents are listed.", listed, r.IncidentCount))
	}
	if failing := slices.DeleteFunc(slices.Clone(ranked[1:]), func(p PathHistory) bool { return p.Status == Healthy }); len(failing) > 0 {
		sentences = append(sentences, "Also failing: "+list(each(failing, func(p PathHistory) string {
			return fmt.Sprintf("%s (%s)", p.label(), percent(p.WithinPercent))
		}))+".")
	}
	if history.Inferred {
		sentences = append(sentences, "The frequency is inferred from history.")
	}
	return strings.Join(sentences, " ")
}

func (p PathHistory) causes(criteria Criteria, kind Kind) []string {
	maxLag := criteria.MaxLag
	keep := "the heartbeat's retention"
	if kind == Custom {
		keep = "the table's history_days"
	}
	var causes []string
	if p.Unproven > 0 {
		causes = append(causes, fmt.Sprintf("For %s it was unproven, with no heartbeat newer than %s: beat more often, or raise max_lag_seconds.",
			span(p.Unproven), seconds(criteria.MaxAge())))
	}
	if p.Worst == nil {
		return append(causes, "History has no heartbeat of it in that time: goldengate_lag says whether it has stopped.")
	}
	if p.Unmeasured > 0 {
		causes = append(causes, fmt.Sprintf("Nothing is on record for the first %s, which is unmeasured and counts against it: "+
			"start the window later, or raise %s.", span(p.Unmeasured), keep))
	}
	if p.Skewed > 0 {
		causes = append(causes, fmt.Sprintf("The source's clock was too far ahead for %d of its %d heartbeats.", p.Skewed, p.Samples))
	}
	if transit, hops := p.Sample(); transit > maxLag {
		causes = append(causes, fmt.Sprintf("Its slowest heartbeat, sent at %s, took %s.", moment(p.Worst.Sent), seconds(transit)),
			Path{Beat: *p.Worst, Hops: hops}.slowestHop())
	}
	if hint := kind.zoneHint(Path{Hops: p.Worst.hops()}); hint != "" {
		causes = append(causes, hint)
	}
	if p.LongestGap > max(p.Unmeasured, maxLag) {
		causes = append(causes, fmt.Sprintf("Its longest silence was %s.", span(p.LongestGap)))
	}
	return causes
}

func moment(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }

// percent rounds down, so that only a perfect record reads 100%.
func percent(share float64) string {
	const floatError = 1e-11
	return strconv.FormatFloat(math.Floor(share*1000+floatError)/1000, 'f', -1, 64) + "%"
}

// span words a time roughly, in the largest unit of which there are two.
// It rounds down, so that most of a window does not read as all of it.
func span(d time.Duration) string {
	size, name := unitFor(d)
	return strconv.FormatFloat(float64(d/(size/10))/10, 'f', -1, 64) + " " + name
}

func unitFor(d time.Duration) (size time.Duration, name string) {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return day, "days"
	case d >= 2*time.Hour:
		return time.Hour, "hours"
	case d >= 2*time.Minute:
		return time.Minute, "minutes"
	}
	return time.Second, "s"
}
