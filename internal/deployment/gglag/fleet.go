package gglag

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-goldengate/internal/deployment"
	"terraform-provider-goldengate/internal/heartbeat"
)

// Fleet is several sites, each of whose Replicats is to be judged.
type Fleet struct {
	Sites    []Site
	Criteria heartbeat.Criteria
	// Exclude holds Replicats that are not judged, as NAME or site/NAME.
	Exclude []string
	// Timeout bounds the read of the heartbeats. Following their paths can take three quarters of it again.
	Timeout time.Duration
	// StatusOf says what an error makes of a site: heartbeat.Unknown or heartbeat.Unreachable.
	StatusOf func(error) heartbeat.Status
}

// Topology is a fleet's processes, and the verdict on all of its paths.
type Topology struct {
	Status  heartbeat.Status
	Summary string
	// Lag is the worst of the judged paths, or nil if that cannot be known.
	Lag       *time.Duration
	Causes    []heartbeat.Cause
	Processes []*Process
	Paths     []SitePath
	// Unwatched are the running Replicats without a heartbeat, as site/NAME.
	Unwatched []string
	Mermaid   string

	// unjudged are the stopped Replicats without a heartbeat.
	unjudged []string
}

// SitePath is a path, and the site of its Replicat.
type SitePath struct {
	heartbeat.Path
	Site string
}

// member is one site of a fleet.
type member struct {
	target
	// err says why some or all of its heartbeats could not be read.
	err     error
	verdict heartbeat.Verdict
}

// Read looks at all sites at once. One that cannot be read is named, and the others are still judged.
func (f Fleet) Read(ctx context.Context) Topology {
	surveys := newSurveys(f.Sites)
	members := make([]*member, len(surveys))
	for i, s := range surveys {
		members[i] = &member{target: target{survey: s, reading: &heartbeat.Reading{}}}
	}
	inParallel(members, func(m *member) { f.readSite(ctx, m) })

	var targets []target
	for _, m := range members {
		if len(m.replicats) > 0 {
			targets = append(targets, m.target)
		}
	}
	g, routes := explain(ctx, surveys, f.Criteria, f.Timeout, targets...)

	var topology Topology
	for _, m := range members {
		m.verdict = f.judge(m)
		topology.add(m)
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(a.verdict.Status, b.verdict.Status) })
	topology.conclude(members, f.Criteria)
	topology.Summary += aside(topology.Processes, routes, f)
	if len(topology.unjudged) > 0 {
		topology.Summary += "\nNot judged, being stopped and without a heartbeat: " + abridged(topology.unjudged) + "."
	}
	topology.Mermaid = draw(g, members, routes, topology.Causes)
	return topology
}

func (f Fleet) excludes(p *Process) bool {
	return slices.ContainsFunc(f.Exclude, func(entry string) bool {
		cut := strings.LastIndex(entry, "/")
		return folded(entry[cut+1:]) == p.Name && (cut < 0 || strings.TrimSpace(entry[:cut]) == p.Site)
	})
}

func (f Fleet) readSite(ctx context.Context, m *member) {
	ctx, cancel := context.WithTimeout(ctx, f.Timeout)
	defer cancel()
	s := m.survey
	s.list(ctx)
	m.err = s.unread[deployment.Replicat]
	if s.isOut() {
		return
	}
	s.describe(ctx, func(*Process) bool { return true })
	if m.err != nil {
		return
	}
	m.replicats = s.where(func(p *Process) bool { return isReplicat(p) && !f.excludes(p) })
	*m.reading, m.err = s.heartbeats(ctx, m.replicats, deployment.Login{})
}

// judge finds no fault with a site that has nothing to deliver, such as a source. The fleet as a whole must have a path.
func (f Fleet) judge(m *member) heartbeat.Verdict {
	verdict := heartbeat.Verdict{Status: heartbeat.Healthy}
	if len(m.reading.Beats) > 0 || (m.reading.Groups != nil && len(m.reading.Groups.Due) > 0) {
		verdict = heartbeat.Judge(*m.reading, f.Criteria)
	}
	if m.err == nil {
		return verdict
	}
	summary := "Cannot read " + m.survey.unseen("the lag", m.err) + "."
	if verdict.Status != heartbeat.Healthy {
		summary += " " + verdict.Summary
	}
	verdict.Status, verdict.Summary, verdict.Lag = f.StatusOf(m.err), summary, nil
	return verdict
}

func (t *Topology) add(m *member) {
	processes := slices.Clone(m.survey.processes)
	order := []deployment.ProcessKind{deployment.Extract, deployment.Pump, deployment.DistributionPath, deployment.Replicat}
	slices.SortStableFunc(processes, func(a, b *Process) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)), cmp.Compare(a.Name, b.Name))
	})
	t.Processes = append(t.Processes, processes...)

	heard := map[string]bool{}
	for _, path := range m.verdict.Paths {
		t.Paths = append(t.Paths, SitePath{Path: path, Site: m.survey.Name})
		heard[path.Replicat] = heard[path.Replicat] || path.Age != nil
	}
	for _, p := range m.replicats {
		wasHeard, hasPath := heard[p.Name]
		switch {
		case p.Active() && !wasHeard && slices.Contains(m.reading.Groups.Due, p.Name):
			t.Unwatched = append(t.Unwatched, p.Site+"/"+p.Name)
		case p.Status == deployment.Stopped && !hasPath && m.err == nil:
			t.unjudged = append(t.unjudged, p.Site+"/"+p.Name)
		}
	}
}

// mostExplained keeps the summary of a fleet-wide outage readable.
const mostExplained = 10

// conclude takes the members worst first.
func (t *Topology) conclude(members []*member, criteria heartbeat.Criteria) {
	t.Status = heartbeat.Healthy
	var lag time.Duration
	var failing, lines, unseen []string
	for _, m := range members {
		t.Status = min(t.Status, m.verdict.Status)
		if m.verdict.Lag != nil {
			lag = max(lag, *m.verdict.Lag)
		}
		for _, cause := range m.verdict.Causes {
			if !slices.ContainsFunc(t.Causes, func(known heartbeat.Cause) bool { return sameLink(known, cause) }) {
				t.Causes = append(t.Causes, cause)
			}
		}
		if m.verdict.Status != heartbeat.Healthy {
			failing, lines = append(failing, m.survey.Name), append(lines, m.survey.Name+": "+m.verdict.Summary)
		}
		unseen = append(unseen, m.reading.Unseen...)
	}
	judged := len(slices.DeleteFunc(slices.Clone(t.Paths), func(p SitePath) bool { return p.Superseded }))
	switch {
	case len(failing) > mostExplained:
		t.Summary = strings.Join(lines[:mostExplained], "\n") + "\nAlso failing: " + strings.Join(failing[mostExplained:], ", ") + "."
	case len(failing) > 0:
		t.Summary = strings.Join(lines, "\n")
	case judged == 0:
		t.Status = heartbeat.NoHeartbeat
		t.Summary = "There is no path to judge: no deployment has a Replicat that is not excluded, and that runs or has a heartbeat."
	default:
		t.Summary = fmt.Sprintf("Every path is at most %g s behind, within the limit of %g s. Paths: %d. Deployments: %d.",
			heartbeat.Seconds(lag.Round(time.Millisecond)), heartbeat.Seconds(criteria.MaxLag), judged, len(members))
		if len(unseen) > 0 {
			t.Summary += " The heartbeat alone decides for what could not be read: " + abridged(slices.Compact(slices.Sorted(slices.Values(unseen)))) + "."
		}
	}
	if t.Status >= heartbeat.Overdue {
		t.Lag = &lag
	}
}

func sameLink(a, b heartbeat.Cause) bool {
	return a.Kind == b.Kind && a.Name == b.Name && a.Deployment == b.Deployment
}

// aside names the processes that have failed, but lie on no judged path. They change no status.
func aside(processes []*Process, routes []*route, f Fleet) string {
	judged := map[*Process]bool{}
	for _, r := range routes {
		for _, h := range r.hops {
			judged[h.process] = true
		}
	}
	var failed []string
	for _, p := range processes {
		excluded := isReplicat(p) && f.excludes(p)
		if (p.Status == deployment.Abended || p.Status == deployment.Killed) && !judged[p] && !excluded {
			failed = append(failed, heartbeat.Cause{Kind: p.Link(), Name: p.Name, Deployment: p.Site, Status: string(p.Status)}.String())
		}
	}
	if len(failed) == 0 {
		return ""
	}
	return "\nOn no path that is judged: " + abridged(failed) + "."
}
