package reads

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/goldengate"
)

// estate is the deployments of a provider block, by name.
type estate struct {
	*testing.T
	sites map[string]*harness.Deployment
	// databases is that attribute of the provider block, if any.
	databases string
}

func newEstate(t *testing.T) *estate { return &estate{T: t, sites: map[string]*harness.Deployment{}} }

// add logs in with the role that only reads. Both of the deployment's databases have a heartbeat, and "west" beats every 10 seconds.
func (e *estate) add(name string, access harness.Access) *harness.Deployment {
	assumed := harness.AssumedFor(access)
	assumed.ThreadsListed = access == harness.OCI
	d := harness.NewDeployment(e.T, access, assumed)
	d.Settings = strings.Replace(d.Settings, goldengate.Username, goldengate.Reader, 1)
	d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
	if !d.BigData() {
		beatEvery(d, 10)
	}
	e.sites[name] = d
	return d
}

func beatEvery(d *harness.Deployment, seconds int64) {
	d.StandIn.SetHeartbeat("west", goldengate.Heartbeat{Frequency: seconds, RetentionDays: 30, PurgeFrequency: 1})
}

func addExtract(d *harness.Deployment) {
	d.StandIn.AddProcess(goldengate.Process{Name: "EORD", Kind: goldengate.Extract, Database: "west", Writes: "./dirdat/ea"})
}

func addPump(d *harness.Deployment) {
	d.StandIn.AddProcess(goldengate.Process{Name: "PORD", Kind: goldengate.Extract, Reads: "./dirdat/ea", Writes: "./dirdat/ra"})
}

// addReader adds a Replicat whose heartbeat came by the route, took a second, and is of that age.
func addReader(d *harness.Deployment, name, trail, route string, age time.Duration) {
	d.StandIn.AddProcess(goldengate.Process{Name: name, Kind: goldengate.Replicat, Database: d.Alias, Reads: "/u01/ogg/dirdat/" + trail})
	d.StandIn.SetPaths(name, goldengate.Path{Source: "WEST", Target: "EAST", Path: route + " ==> " + name, Lag: time.Second, Age: age})
}

func stopProcess(d *harness.Deployment, name string) {
	d.StandIn.ChangeProcess(name, func(p *goldengate.Process) { p.Status = goldengate.Stopped })
}

// finding is the state of goldengate_lag or goldengate_topology.
type finding struct {
	t                        *testing.T
	Status, Summary, Mermaid string
	Healthy                  bool
	LagSeconds               *float64 `json:"lag_seconds"`
	Unwatched                []string
	Causes, Processes        []struct {
		Kind, Name, Deployment, Status string
		ErrorCodes                     []string `json:"error_codes"`
		Alias                          string   `json:"credential_alias"`
		Input                          string   `json:"input_trail"`
		Outputs                        []string `json:"output_trails"`
	}
	Paths []struct {
		Deployment, Replicat, Status, Bottleneck string
		Age                                      float64 `json:"age_seconds"`
		Lag                                      float64 `json:"lag_seconds"`
	}
	// whole is all of it, as JSON.
	whole string
}

// try reads a data source through the plugin protocol. The arguments are joined by commas.
func (e *estate) try(typeName, arguments string) (finding, error) {
	var entries string
	for name, d := range e.sites {
		entries += fmt.Sprintf("%q = { %s }, ", name, d.Settings)
	}
	driver := harness.NewDriver(e.T, "deployments = { "+entries+" }, "+e.databases)
	text, err := harness.ReadData[json.RawMessage](driver, typeName, "max_lag_seconds = 30, "+arguments)
	if err != nil {
		return finding{}, err
	}
	found := finding{t: e.T, whole: string(text)}
	return found, json.Unmarshal(text, &found)
}

func (e *estate) lag(arguments string) finding {
	e.Helper()
	found, err := e.try("goldengate_lag", arguments)
	harness.Must(e, err)
	return found
}

func (e *estate) topology(arguments string) finding {
	e.Helper()
	found, err := e.try("goldengate_topology", arguments)
	harness.Must(e, err)
	return found
}

// is takes the causes as "kind deployment/name status [codes]".
func (f finding) is(status string, causes ...string) finding {
	f.t.Helper()
	var got []string
	for _, c := range f.Causes {
		got = append(got, fmt.Sprintf("%s %s/%s %s %v", c.Kind, c.Deployment, c.Name, c.Status, c.ErrorCodes))
	}
	if f.Status != status || f.Healthy != (status == "healthy") || strings.Join(got, "; ") != strings.Join(causes, "; ") {
		f.t.Errorf("got %s with %q, want %s with %q. The summary is: %s", f.Status, got, status, causes, f.Summary)
	}
	return f
}

func (f finding) saying(phrases ...string) finding {
	f.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(f.Summary, phrase) {
			f.t.Errorf("the summary lacks %q: %s", phrase, f.Summary)
		}
	}
	return f
}

func (f finding) behind(seconds float64) finding {
	f.t.Helper()
	if f.LagSeconds == nil || *f.LagSeconds < seconds || *f.LagSeconds > seconds+1 {
		f.t.Errorf("want a lag of %g s: %s", seconds, f.Summary)
	}
	return f
}

func timesAsked(d *harness.Deployment, text string) (count int) {
	for _, sent := range d.StandIn.Received() {
		if strings.Contains(sent, text) {
			count++
		}
	}
	return count
}
