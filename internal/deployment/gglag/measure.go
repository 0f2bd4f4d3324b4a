// Package gglag reads GoldenGate's automatic heartbeat through deployments, and follows each path
// back through its processes to find the link that does not deliver. It writes nothing.
package gglag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-goldengate/internal/change"
	"terraform-provider-goldengate/internal/deployment"
	"terraform-provider-goldengate/internal/heartbeat"
)

// Replicats is a heartbeat.Reader of what a deployment's Replicats have delivered.
type Replicats struct {
	Site
	// Login, if zero, lets each Replicat be asked about through its own alias.
	Login deployment.Login
	// Others are further sites on the paths.
	Others   []Site
	Criteria heartbeat.Criteria
	// Timeout bounds each Read.
	Timeout time.Duration
}

// Read returns the newest heartbeat of each path, and the links of those paths that do not deliver.
func (r Replicats) Read(ctx context.Context) (heartbeat.Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	surveys := newSurveys(append([]Site{r.Site}, r.Others...))
	own := surveys[0]
	own.list(ctx)
	if err := own.unread[deployment.Replicat]; err != nil {
		if own.isOut() || len(r.Criteria.Replicats) == 0 {
			return heartbeat.Reading{}, err
		}
		own.assumeReplicats(r.Criteria.Replicats)
	}
	selected := func(p *Process) bool { return isReplicat(p) && heartbeat.Selects(r.Criteria.Replicats, p.Name) }
	if r.Login.IsZero() {
		own.describe(ctx, func(p *Process) bool { return selected(p) || !isReplicat(p) })
	} else {
		own.describe(ctx, func(p *Process) bool { return selected(p) && p.Status == "" })
	}
	reading, err := own.heartbeats(ctx, own.where(selected), r.Login)
	if err != nil {
		return reading, err
	}
	explain(ctx, surveys, r.Criteria, r.Timeout, target{reading: &reading, survey: own, replicats: own.where(selected)})
	return reading, nil
}

// MayPass reports whether err is an outage or a lock.
func (Replicats) MayPass(err error) bool {
	return errors.Is(err, deployment.ErrUnreachable) || errors.Is(err, change.ErrBusy)
}

// assumeReplicats lets the heartbeat alone decide where the login may not list them.
func (s *survey) assumeReplicats(names []string) {
	for _, text := range names {
		if name, err := deployment.ParseProcessName(text); err == nil && s.replicatNamed(name) == nil {
			s.add(deployment.Detail{Process: deployment.Process{Name: name, Kind: deployment.Replicat}}, false)
		}
	}
}

// heartbeats reads those of some Replicats. Beside an error it gives what the other logins have shown.
//
// A deployment gives ages and no times, so the times are counted back from this machine's
// clock, as it stood before the first request: a slow answer makes no heartbeat seem newer.
func (s *survey) heartbeats(ctx context.Context, replicats []*Process, given deployment.Login) (heartbeat.Reading, error) {
	reading := heartbeat.Reading{
		Place: s.place(), Kind: heartbeat.Automatic, Direction: heartbeat.Incoming, Now: time.Now(), Groups: &heartbeat.Groups{},
	}
	for _, p := range s.where(isReplicat) {
		reading.Groups.Replicats = append(reading.Groups.Replicats, p.Name)
	}
	batches := s.byLogin(replicats, given)
	inParallel(batches, func(b *batch) { b.read(ctx, s) })

	var failure error
	for _, b := range batches {
		failure = cmp.Or(failure, b.err)
		if b.err != nil {
			continue
		}
		for i, replicat := range b.replicats {
			reading.Beats = append(reading.Beats, delivered(replicat, b.paths[i], reading.Now)...)
			// Only a Replicat that someone stopped may be meant to deliver nothing.
			if replicat.Status == deployment.Stopped {
				continue
			}
			reading.Groups.Due = append(reading.Groups.Due, replicat.Name)
			if b.lacksTables {
				reading.Groups.WithoutTables = append(reading.Groups.WithoutTables, replicat.Name)
			}
		}
	}
	return reading, failure
}

// batch is the Replicats that one login is asked about.
type batch struct {
	login     deployment.Login
	replicats []*Process
	paths     [][]deployment.HeartbeatPath
	// lacksTables is asked only if there is no path at all.
	lacksTables bool
	err         error
}

func (s *survey) byLogin(replicats []*Process, given deployment.Login) []*batch {
	var batches []*batch
	for _, p := range replicats {
		login := given
		// Big Data takes no login, whatever the parameters say.
		if own := p.Credential.Login(); given.IsZero() && s.Deployment.CheckLogin(own) == nil {
			login = own
		}
		i := slices.IndexFunc(batches, func(b *batch) bool { return b.login.Alias == login.Alias && b.login.Domain == login.Domain })
		if i < 0 {
			i = len(batches)
			batches = append(batches, &batch{login: login})
		}
		batches[i].replicats = append(batches[i].replicats, p)
	}
	return batches
}

func (b *batch) read(ctx context.Context, s *survey) {
	var names []string
	var undescribed error
	for _, p := range b.replicats {
		names = append(names, p.Name)
		undescribed = cmp.Or(undescribed, p.Err)
	}
	b.paths, b.err = s.Deployment.HeartbeatPathsOf(ctx, b.login, names)
	switch {
	case b.err == nil && len(slices.Concat(b.paths...)) == 0:
		state, err := s.Deployment.HeartbeatSettings(ctx, b.login)
		b.lacksTables = err == nil && !state.Exists && !state.Root
	case b.err == nil, !b.login.IsZero():
	case errors.Is(b.err, deployment.ErrUnreachable), errors.Is(b.err, deployment.ErrLogin):
	case undescribed != nil:
		b.err = fmt.Errorf("the credential alias of Replicat %s cannot be read: %w", abridged(names), undescribed)
	default:
		b.err = fmt.Errorf("for Replicat %s, whose parameters name no usable credential alias: %w", abridged(names), b.err)
	}
}

const mostNamed = 8

func abridged(names []string) string { return heartbeat.Abridge(names, mostNamed) }

// delivered leaves out a path that does not end in the Replicat, since that says nothing of it.
func delivered(replicat *Process, paths []deployment.HeartbeatPath, now time.Time) []heartbeat.Beat {
	var beats []heartbeat.Beat
	for _, path := range paths {
		last := len(path.Processes) - 1
		if last < 0 || replicat.survey.replicat(path.Processes[last]) != replicat {
			continue
		}
		beat := heartbeat.Beat{Source: path.Source, Target: path.Target, Replicat: replicat.Name}
		if last > 0 {
			beat.Extract, beat.Routing = path.Processes[0], strings.Join(path.Processes[1:last], heartbeat.Arrow)
		}
		beats = append(beats, timed(beat, path, now))
	}
	return beats
}

func timed(beat heartbeat.Beat, path deployment.HeartbeatPath, now time.Time) heartbeat.Beat {
	if path.Age == nil {
		return beat
	}
	beat.Sent = now.Add(-*path.Age)
	if path.Transit == nil {
		return beat
	}
	beat.Applied = beat.Sent.Add(*path.Transit)
	// The apply is the only hop that we are given, so it would pass for the slowest even where it is not.
	if path.Apply > 0 && path.Apply > *path.Transit/2 {
		beat.Read = beat.Applied.Add(-path.Apply)
	}
	return beat
}
