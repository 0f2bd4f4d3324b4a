package gglag

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-goldengate/internal/deployment"
	"terraform-provider-goldengate/internal/heartbeat"
)

// stepsPerTimeout keeps a site that does not answer from using up the time of the steps after it.
const stepsPerTimeout = 4

// target is a reading whose paths are to be explained.
type target struct {
	reading *heartbeat.Reading
	// survey is the site that was read, and replicats are those that it was asked about. A database has neither.
	survey    *survey
	replicats []*Process
}

// route is a judged path, or a Replicat that has none, and the processes on it.
type route struct {
	target target
	path   heartbeat.Path
	// hops start at the Replicat.
	hops []hop
	// source is set if the source's heartbeat was asked about.
	source *source
}

// explain adds to each reading the links of its paths that do not deliver, and the frequencies of their
// sources. Whatever cannot be read goes to Unseen, so it never fails.
func explain(ctx context.Context, surveys []*survey, criteria heartbeat.Criteria, timeout time.Duration, targets ...target) (graph, []*route) {
	step := func(run func(context.Context)) {
		ctx, cancel := context.WithTimeout(ctx, timeout/stepsPerTimeout)
		defer cancel()
		run(ctx)
	}
	step(func(ctx context.Context) {
		inParallel(surveys, func(s *survey) {
			s.list(ctx)
			s.describe(ctx, func(p *Process) bool { return !isReplicat(p) && p.Status == "" })
			s.listPaths(ctx)
		})
	})

	var routes []*route
	for _, t := range targets {
		routes = append(routes, t.routes(surveys, criteria)...)
	}
	step(func(ctx context.Context) { describeOnRoutes(ctx, surveys, routes, criteria) })
	g := newGraph(surveys)
	for _, r := range routes {
		r.hops = g.trace(r.hops[0], r.path.Beat)
	}

	var reports map[*Process]*report
	step(func(ctx context.Context) {
		var reading sync.WaitGroup
		reading.Go(func() { readSources(ctx, routes, criteria) })
		reports = readReports(ctx, routes)
		reading.Wait()
	})
	for _, t := range targets {
		own := slices.DeleteFunc(slices.Clone(routes), func(r *route) bool { return r.target.reading != t.reading })
		t.record(own, reports)
		t.recordUnseen(own, reports, surveys, criteria)
	}
	return g, routes
}

// routes gives each its first hop.
func (t target) routes(surveys []*survey, criteria heartbeat.Criteria) []*route {
	if t.survey != nil {
		surveys = []*survey{t.survey}
	}
	var routes []*route
	heard := map[string]bool{}
	add := func(path heartbeat.Path) {
		heard[folded(path.Replicat)] = true
		routes = append(routes, &route{target: t, path: path, hops: []hop{findReplicat(surveys, folded(path.Replicat))}})
	}
	for _, path := range heartbeat.Judge(*t.reading, criteria).Paths {
		if !path.Superseded && path.Replicat != "" {
			add(path)
		}
	}
	var silent []string
	for _, p := range t.replicats {
		if p.Status != deployment.Stopped || len(t.reading.Beats) == 0 {
			silent = append(silent, p.Name)
		}
	}
	for _, name := range append(silent, criteria.Replicats...) {
		if !heard[folded(name)] {
			add(heartbeat.Path{Beat: heartbeat.Beat{Replicat: name}, Status: heartbeat.NoHeartbeat})
		}
	}
	return routes
}

func folded(name string) string { return strings.ToUpper(strings.TrimSpace(name)) }

func findReplicat(surveys []*survey, name string) hop {
	found := hop{name: name}
	for _, s := range surveys {
		if p := s.replicat(name); p != nil {
			found.candidates = append(found.candidates, p)
		}
	}
	if len(found.candidates) == 1 {
		return hop{name: name, process: found.candidates[0]}
	}
	return found
}

// describeOnRoutes reads the trails only if it matters which processes are on which path.
func describeOnRoutes(ctx context.Context, surveys []*survey, routes []*route, criteria heartbeat.Criteria) {
	ends, needsTrails := map[*Process]bool{}, false
	for _, r := range routes {
		ends[r.hops[0].process] = true
		needsTrails = needsTrails || r.needsSource(criteria)
	}
	for _, s := range surveys {
		needsTrails = needsTrails || slices.ContainsFunc(s.processes, func(p *Process) bool { return !isReplicat(p) && suspect(p) })
	}
	inParallel(surveys, func(s *survey) {
		s.describe(ctx, func(p *Process) bool {
			if isReplicat(p) {
				return ends[p] && (needsTrails || p.Status == "" || suspect(p))
			}
			return needsTrails
		})
	})
}

// suspect includes a process that is starting, which may be an automatic restart after an abend.
func suspect(p *Process) bool { return p.Halted() || p.Status == deployment.Starting }

type report struct {
	process *Process
	codes   []string
	err     error
}

// maxParallelReports bounds the memory that a fleet's reports take at once.
const maxParallelReports = 32

func readReports(ctx context.Context, routes []*route) map[*Process]*report {
	reports := map[*Process]*report{}
	var reading errgroup.Group
	reading.SetLimit(maxParallelReports)
	for _, r := range routes {
		for _, h := range r.hops {
			if p := h.process; p != nil && suspect(p) && reports[p] == nil {
				found := &report{process: p}
				reports[p] = found
				reading.Go(func() error {
					found.codes, found.err = p.survey.Deployment.ErrorCodes(ctx, p.Detail)
					return nil
				})
			}
		}
	}
	_ = reading.Wait() // each report keeps its own error
	return reports
}

var links = map[deployment.ProcessKind]heartbeat.Link{
	deployment.Extract: heartbeat.ExtractLink, deployment.Pump: heartbeat.PumpLink,
	deployment.DistributionPath: heartbeat.DistributionPathLink, deployment.Replicat: heartbeat.ReplicatLink,
}

// Link is the process's kind, as a cause gives it.
func (p *Process) Link() heartbeat.Link { return links[p.Kind] }

func (r *report) cause() (cause heartbeat.Cause, isOne bool) {
	p := r.process
	cause = heartbeat.Cause{Kind: p.Link(), Name: p.Name, Deployment: p.Site, Status: string(p.Status), ErrorCodes: r.codes}
	switch {
	case p.Incoming && !p.TargetInitiated:
		cause.Advice = "That is its receiving end: look at the deployment that sends it."
	case p.Kind == deployment.DistributionPath:
	case p.Status == deployment.Starting:
		cause.Advice = "It has been restarted after that error, which is in its previous report."
	case len(r.codes) > 0:
		cause.Advice = "Its report has the whole message."
	}
	return cause, p.Halted() || len(r.codes) > 0
}

// pathKey is what a fault knows a path by.
type pathKey struct{ source, extract, routing, replicat string }

func keyOf(beat heartbeat.Beat) pathKey {
	return pathKey{beat.Source, beat.Extract, beat.Routing, folded(beat.Replicat)}
}

// record adds the faults and the frequencies to the reading.
func (t target) record(routes []*route, reports map[*Process]*report) {
	type linkKey struct {
		process *Process
		source  *source
	}
	heldUp := map[linkKey]map[pathKey]bool{}
	holdUp := func(r *route, link linkKey, cause heartbeat.Cause) {
		paths := heldUp[link]
		if paths == nil {
			paths = map[pathKey]bool{}
			heldUp[link] = paths
			t.reading.Faults = append(t.reading.Faults, heartbeat.Fault{Cause: cause, On: func(b heartbeat.Beat) bool { return paths[keyOf(b)] }})
		}
		paths[keyOf(r.path.Beat)] = true
	}
	frequencies := map[pathKey]time.Duration{}
	for _, r := range routes {
		if cause, isOne := r.jobCause(); isOne {
			holdUp(r, linkKey{source: r.source}, cause)
		}
		for _, h := range slices.Backward(r.hops) {
			if found := reports[h.process]; found != nil {
				if cause, isOne := found.cause(); isOne {
					holdUp(r, linkKey{process: h.process}, cause)
				}
			}
		}
		frequencies[keyOf(r.path.Beat)] = r.source.frequency()
	}

	t.reading.Beats = slices.Clone(t.reading.Beats)
	for i, beat := range t.reading.Beats {
		t.reading.Beats[i].Frequency = heartbeat.LowestFrequency(beat.Frequency, frequencies[keyOf(beat)])
	}
}

// recordUnseen says what the verdict had to do without.
func (t target) recordUnseen(routes []*route, reports map[*Process]*report, surveys []*survey, criteria heartbeat.Criteria) {
	var unseen, absent []string
	incomplete, lacksRouting := t.survey == nil, false
	for _, r := range routes {
		if r.source != nil && r.source.err != nil {
			unseen = append(unseen, r.source.survey.unseen("the source's heartbeat", r.source.err))
		}
		for _, h := range r.hops {
			unseen = append(unseen, h.unseen(reports[h.process])...)
			if h.process != nil {
				continue
			}
			incomplete = true
			lacksRouting = lacksRouting || (h.name != r.path.Extract && h.name != r.hops[0].name)
			if len(h.candidates) == 0 && r.isStale(criteria) && !slices.Contains(absent, h.name) {
				absent = append(absent, h.name)
			}
		}
	}
	for _, s := range surveys {
		if s == t.survey || incomplete {
			unseen = append(unseen, s.unlisted()...)
		}
		if err := s.unread[deployment.DistributionPath]; err != nil && lacksRouting {
			unseen = append(unseen, s.unseen("the distribution paths", err))
		}
	}
	if len(absent) > 0 {
		unseen = append(unseen, abridged(absent)+" (not found in the deployments that were read)")
	}
	t.reading.Unseen = append(t.reading.Unseen, slices.Compact(slices.Sorted(slices.Values(unseen)))...)
}

func (h hop) unseen(found *report) []string {
	p := h.process
	switch {
	case len(h.candidates) > 1:
		var sites []string
		for _, candidate := range h.candidates {
			sites = append(sites, candidate.Site)
		}
		return []string{fmt.Sprintf("%s (it may be that of any of the deployments %s)", h.name, abridged(sites))}
	case p != nil && p.Status == "" && p.Err != nil:
		return []string{p.survey.unseen("the process "+p.Name, p.Err)}
	case found != nil && found.err != nil:
		return []string{p.survey.unseen("the errors of "+p.Name, found.err)}
	}
	return nil
}
