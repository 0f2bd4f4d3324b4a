package heartbeat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// mostNamed keeps a summary readable on a target with many paths.
const mostNamed = 8

func (f findings) summary() string {
	var sentences []string
	if len(f.faults) > 0 {
		sentences = append(sentences, f.faults[0].Sentences())
	}
	failing := slices.DeleteFunc(slices.Clone(f.judged), func(p Path) bool { return p.Status == Healthy })
	switch {
	case f.incomplete():
		sentences = append(sentences, f.absence())
	case len(failing) == 0:
		sentences = append(sentences, f.allHealthy(), f.caveat(f.judged[0]), f.schemasCaveat())
	default:
		sentences = append(sentences, f.failure(failing[0]), f.Kind.zoneHint(failing[0]), f.caveat(failing[0]))
		failing = failing[1:]
	}
	if len(failing) > 0 {
		sentences = append(sentences, "Also failing: "+list(each(failing, Path.brief))+".")
	}
	sentences = append(sentences, f.otherFaults()...)
	sentences = append(sentences, f.Remarks...)
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// otherFaults tells of all but the first cause, and of what could not be looked at.
func (f findings) otherFaults() []string {
	var sentences []string
	if len(f.faults) > 1 {
		sentences = append(sentences, "Also: "+list(each(f.faults[1:], Fault.String))+".")
	}
	if unmeasured := slices.DeleteFunc(slices.Clone(f.Faults), func(fault Fault) bool { return !fault.Unmeasured }); len(unmeasured) > 0 {
		sentences = append(sentences, "Not measured by this heartbeat: "+list(each(unmeasured, Fault.String))+".")
	}
	if len(f.Unseen) > 0 {
		sentences = append(sentences, "The heartbeat alone decides for what could not be read: "+list(f.Unseen)+".")
	}
	return sentences
}

func (f findings) allHealthy() string {
	worst := f.judged[0]
	behind := fmt.Sprintf("%s behind, within the limit of %s", seconds(*worst.Lag), seconds(f.MaxLag))
	oldest := slices.MaxFunc(f.judged, func(a, b Path) int { return cmp.Compare(*a.Age, *b.Age) })
	age := seconds(max(*oldest.Age, 0))
	if len(f.judged) == 1 {
		return fmt.Sprintf("The path %s is %s, by a heartbeat sent %s ago.", worst.label(), behind, age)
	}
	return fmt.Sprintf("All %d paths are at most %s, by heartbeats sent up to %s ago: %s.", len(f.judged), behind, age, list(each(f.judged, Path.label)))
}

// absence explains why there is nothing to judge, or why something required is not among it.
func (f findings) absence() string {
	own := each(f.Own, func(b Beat) string { return b.Source })
	switch {
	case f.Missing:
		return fmt.Sprintf("The table %s does not exist, or the login may not read it. "+
			"Create the heartbeat table, grant SELECT on it, or name another with the argument table.", f.Place)
	case f.Groups != nil && len(f.Groups.Replicats) == 0:
		return fmt.Sprintf("There is no Replicat in %s. Read the lag at the deployment that applies the changes.", f.Place)
	case len(f.unknownReplicats()) > 0:
		return fmt.Sprintf("There is no Replicat %s in %s; it has %s.", list(f.unknownReplicats()), f.Place, list(f.Groups.Replicats))
	case f.Groups != nil && len(f.Groups.WithoutTables) > 0:
		return fmt.Sprintf("In %s, the database of Replicat %s has no heartbeat tables. Add them at both ends, with goldengate_heartbeat_table "+
			"or ADD HEARTBEATTABLE, and restart the Extract and the Replicat.", f.Place, list(f.Groups.WithoutTables))
	case f.Kind == Custom && len(f.Replicats) > 0:
		return fmt.Sprintf("The custom heartbeat table %s does not record Replicats. Use sources in place of replicats.", f.Place)
	case len(f.Own) > 0 && len(f.Beats) == 0, slices.ContainsFunc(f.absentSources, func(s string) bool { return holds(own, s) }):
		return fmt.Sprintf("In %s, the heartbeat of %s was written by that database itself, so it says nothing of replication. "+
			"Read the lag at a target; if this is one too, %s.", f.Place, list(own), f.firstBeatAdvice())
	}
	var wanted []string
	if len(f.absentReplicats) > 0 {
		wanted = append(wanted, "through Replicat "+list(f.absentReplicats))
	}
	if len(f.absentSources) > 0 {
		wanted = append(wanted, "from source "+list(f.absentSources))
	}
	none := strings.TrimSpace(fmt.Sprintf("There is no %s heartbeat in %s %s", f.Direction, f.Place, strings.Join(wanted, " or ")))
	if len(f.Replicats) > 0 && len(f.Sources) > 0 {
		none += " that both replicats and sources select"
	}
	if len(f.faults) > 0 {
		return none + "."
	}
	if len(f.Beats) == 0 {
		return fmt.Sprintf("%s. If this is the right database, %s.", none, f.firstBeatAdvice())
	}
	there := slices.Compact(slices.Sorted(slices.Values(each(f.Beats, Beat.label))))
	return fmt.Sprintf("%s; it has %s. If the names are right, %s.", none, list(there), f.firstBeatAdvice())
}

// unknownReplicats are the named Replicats that the deployment does not have.
func (f findings) unknownReplicats() []string {
	return slices.DeleteFunc(slices.Clone(f.Replicats), func(name string) bool { return f.Groups == nil || holds(f.Groups.Replicats, name) })
}

func (f findings) firstBeatAdvice() string {
	switch {
	case f.Kind == Custom:
		return "check that the source's heartbeat job runs and that replication carries the table"
	case f.Kind == Application:
		return "check that the source's heartbeat job runs, and that each process was restarted with the heartbeat macros"
	case f.Direction == Outgoing:
		return "check that replication runs both ways, since only then does a database learn of its outgoing heartbeats"
	}
	return "see that both ends have the heartbeat tables, restart any Extract or Replicat that has run since before they were added, " +
		"and check that the source's heartbeat job runs"
}

func (f findings) failure(p Path) string {
	explained := slices.ContainsFunc(f.faults, p.heldUpBy)
	switch {
	case p.Age == nil && explained:
		return fmt.Sprintf("The path %s has had no heartbeat yet.", p.label())
	case p.Age == nil:
		return fmt.Sprintf("The path %s has had no heartbeat yet. If none comes, %s.", p.label(), f.firstBeatAdvice())
	case p.Status == NoHeartbeat && explained:
		return fmt.Sprintf("On the path %s, no heartbeat sent after the wait began has arrived.", p.label())
	case p.Status == NoHeartbeat:
		return fmt.Sprintf("On the path %s, no heartbeat that is sure to have been sent after the wait began has arrived; the newest was sent %s ago. "+
			"If wait_seconds is longer than the frequency plus the lag, check %s.", p.label(), seconds(*p.Age), f.suspects(p))
	case p.Status == ClockSkew:
		return fmt.Sprintf("The lag of the path %s cannot be known: the source's clock is at least %s ahead, over the limit of %s. "+
			"Synchronise the clocks of the database and replication hosts.", p.label(), seconds(-min(*p.Age, p.transitOrAge())), seconds(f.MaxClockSkew))
	case p.Status == Lagging:
		return fmt.Sprintf("The path %s is %s behind, over the limit of %s: its newest heartbeat took that long to arrive. %s",
			p.label(), seconds(*p.Lag), seconds(f.MaxLag), p.slowestHop())
	case p.Status == NotDelivering:
		return fmt.Sprintf("So the path %s is not delivering everything, although its heartbeat, sent %s ago, is still within the limit of %s.",
			p.label(), seconds(max(*p.Age, 0)), seconds(f.MaxLag))
	case p.Status == Unproven:
		return fmt.Sprintf("The path %s may be up to %s behind: its newest heartbeat is that old, and one is due only every %s, "+
			"which cannot prove a limit of %s. Beat at least every %s, or raise max_lag_seconds to the frequency.",
			p.label(), seconds(*p.Age), seconds(p.every), seconds(f.MaxLag), seconds(f.MaxAge()-f.MaxLag))
	}
	bound, due := "at least", ""
	if p.Transit == nil || p.origin == assumed {
		bound = "up to"
	}
	if explained {
		return fmt.Sprintf("The path %s is %s %s behind, over the limit of %s.", p.label(), bound, roughly(*p.Lag), seconds(f.MaxLag))
	}
	if p.every > 0 {
		due = ", and one is due every " + seconds(p.every)
	}
	return fmt.Sprintf("The path %s is %s %s behind, over the limit of %s: no heartbeat has arrived since the one sent %s ago%s. Check %s.",
		p.label(), bound, seconds(*p.Lag), seconds(f.MaxLag), seconds(*p.Age), due, f.suspects(p))
}

// suspects does not say that replication is down: from the target, a source that stopped beating looks the same.
func (f findings) suspects(p Path) string {
	job := "that the source's heartbeat job runs, then "
	if p.JobRuns {
		job = ""
	}
	switch {
	case f.Kind == Custom && p.JobRuns:
		return "replication, for a lock at the target, a large transaction or a broken network: the source's job is beating"
	case f.Kind == Custom:
		return job + "that replication is capturing and applying"
	case f.Kind == Application:
		return job + "each process on the path and its heartbeat mapping; if the schema is retired, leave it out with sources"
	case f.Direction == Outgoing:
		return job + "each process on the path, and the incoming path that reports on it"
	case slices.ContainsFunc(f.judged, func(other Path) bool { return other.Source == p.Source && other.Status == Healthy }):
		return "each process on the path, since another from the same source is healthy; " +
			"if the path is retired, leave it out with replicats or run DELETE HEARTBEATENTRY"
	}
	return job + "each process on the path"
}

func (p Path) slowestHop() string {
	hop := p.Hops.Bottleneck()
	if hop == "" {
		return "Look for a backlog or a large transaction in capture and apply."
	}
	where := map[Hop]string{
		ExtractHop:       "before Extract " + p.Extract + " captured it: look at the source's redo rate and the Extract's report",
		RoutingHop:       "before " + p.Routing + " passed it on: look at that process and the network",
		ReplicatReadHop:  "before Replicat " + p.Replicat + " read it: look for a large transaction or slow SQL ahead of it in the trail",
		ReplicatApplyHop: "while Replicat " + p.Replicat + " applied it: look for locks and slow SQL at the target",
	}
	return fmt.Sprintf("The slowest hop was %s, %s %s.", hop, seconds(p.Hops[hop]), where[hop])
}

// caveat says what the figure rests on, where that is not what the user gave.
func (f findings) caveat(p Path) string {
	why := ""
	if f.HistoryProblem != "" {
		why = " (" + f.HistoryProblem + ")"
	}
	switch {
	case p.Lag == nil:
		return ""
	case p.Transit == nil && f.Kind == Custom:
		return "No arrival time is on record" + why + ", so the lag is the heartbeat's whole age."
	case p.Transit == nil:
		return "No arrival time is on record, so the lag is the heartbeat's whole age."
	case p.origin == assumed:
		return "The frequency is not known" + why + " and counts as 0, which errs towards alarm: set frequency_seconds."
	case f.Kind == Automatic && p.Applied.IsZero() && f.HistoryProblem != "":
		return "The time that the Replicat took to apply the heartbeat is not counted" + why + "."
	case p.origin == overruled:
		return fmt.Sprintf("The source beats every %s, so that counts and not the higher frequency_seconds.", seconds(p.every))
	case p.origin == inferred:
		return fmt.Sprintf("The frequency of %s is inferred from history.", seconds(p.every))
	}
	return ""
}

func (b Beat) label() string {
	route := b.Route()
	switch {
	case route == "":
		return "without a name"
	case b.Source == "":
		return route
	case route == b.Source:
		return "from " + b.Source
	case b.Target == "":
		return route + " from " + b.Source
	}
	return route + " from " + b.Source + " to " + b.Target
}

func (p Path) brief() string {
	if p.Lag == nil {
		return fmt.Sprintf("%s (%s)", p.label(), p.Status)
	}
	return fmt.Sprintf("%s (%s, %s)", p.label(), p.Status, seconds(*p.Lag))
}

func each[T any](items []T, describe func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item)
	}
	return texts
}

func list(items []string) string { return Abridge(items, mostNamed) }

// Abridge lists the first items, up to most, and counts the rest.
func Abridge(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(Seconds(d.Round(time.Millisecond)), 'f', -1, 64) + " s"
}

// roughly rounds down to the largest unit of which there are two.
func roughly(d time.Duration) string {
	size, unit := unitFor(d)
	if size == time.Second {
		return seconds(d)
	}
	return fmt.Sprintf("%d %s", d/size, unit)
}

// Seconds gives the float nearest to d. Duration.Seconds rounds twice, and can miss it.
func Seconds(d time.Duration) float64 { return float64(d) / float64(time.Second) }
