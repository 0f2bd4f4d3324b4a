package reads

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/goldengate"
)

const (
	rowValue     = "4111-1111-1111-1111"
	mappingError = "ERROR OGG-01296 Error mapping from SHOP.ORDERS to SHOP.ORDERS."
	noDataFound  = "WARNING OGG-01154 SQL error 1403 mapping SHOP.ORDERS. OCI Error ORA-01403: no data found, SQL <UPDATE ... '" + rowValue + "'>."
	wholePath    = `deployment = "hub", path_deployments = ["src"]`
)

// routed is a path from EORD in "src", through the pump PORD or the distribution path dp.orders, to RORD in "hub".
func routed(t *testing.T, from, to harness.Access, link string) (e *estate, src, hub *harness.Deployment) {
	e = newEstate(t)
	src, hub = e.add("src", from), e.add("hub", to)
	addExtract(src)
	route := "EORD ==> dp.orders"
	if link == "pump" {
		addPump(src)
		route = "EORD ==> PORD"
	} else {
		path := goldengate.DistributionPath{Name: "dp.orders", Reads: "ea", Writes: "ra", TargetInitiated: link == "target-initiated path"}
		src.StandIn.AddDistributionPath(path, hub.StandIn)
	}
	addReader(hub, "RORD", "ra", route, 8*time.Second)
	return e, src, hub
}

var reading = regexp.MustCompile(`^(?:GET|INFO|LAG|DBLOGIN|CONNECT) `)

// Each link is broken in turn, from the target back to the source, and must then come first.
func TestTheFirstCauseIsTheBrokenLink(t *testing.T) {
	t.Parallel()
	for _, way := range []struct {
		from, to harness.Access
		link     string
	}{
		{harness.OCI, harness.OCI, "path"},
		{harness.OCI, harness.OCI, "target-initiated path"},
		{harness.OCI, harness.AdminClient, "path"},
		{harness.Microservices, harness.Microservices, "pump"},
		{harness.Classic, harness.ClassicOverSSH, "pump"},
		{harness.Classic, harness.ClassicBigData, "pump"},
	} {
		t.Run(fmt.Sprintf("%s by %s to %s", way.from, way.link, way.to), func(t *testing.T) {
			t.Parallel()
			e, src, hub := routed(t, way.from, way.to, way.link)
			e.lag(wholePath).is("healthy").behind(1)
			var causes []string
			comesFirst := func(cause, says string) {
				t.Helper()
				causes = append([]string{cause}, causes...)
				for _, found := range []finding{e.lag(wholePath), e.topology("")} {
					if found.is("not_delivering", causes...).saying(says); strings.Contains(found.whole, rowValue) {
						t.Errorf("a row has left a report: %s", found.whole)
					}
				}
			}

			hub.StandIn.Abend("RORD", noDataFound, mappingError)
			comesFirst("replicat hub/RORD abended [OGG-01296 ORA-01403]", "Replicat RORD in deployment hub is abended, with OGG-01296")

			if way.link == "pump" {
				src.StandIn.Abend("PORD", "ERROR OGG-01224 TCP/IP error 111 (Connection refused).")
				comesFirst("pump src/PORD abended [OGG-01224]", "Pump PORD in deployment src")
			} else {
				src.StandIn.SetDistributionPath("dp.orders", goldengate.Killed, "OGG-08525 The connection was lost.")
				owner := map[string]string{"path": "src", "target-initiated path": "hub"}[way.link]
				comesFirst("distribution_path "+owner+"/dp.orders killed [OGG-08525]", "Distribution path dp.orders")
			}
			if way.link == "path" {
				e.lag(`deployment = "hub"`).saying("look at the deployment that sends it")
			}

			stopProcess(src, "EORD")
			comesFirst("extract src/EORD stopped []", "Extract EORD in deployment src is stopped")

			beatEvery(src, 0)
			comesFirst("job src/GG_UPDATE_HEARTBEATS paused []", "frequency 0")

			for _, sent := range append(src.StandIn.Received(), hub.StandIn.Received()...) {
				if !reading.MatchString(sent) {
					t.Errorf("%q does not only read", sent)
				}
			}
		})
	}
}

func TestCausesBesideADatabase(t *testing.T) {
	b := harness.PostgresBed(t)
	b.CreateAutomatic("gg_heartbeat")
	b.InsertBeat("gg_heartbeat", harness.ThisMoment(), "RTPC", "PTPC", 600, 1)
	e := newEstate(t)
	e.databases = fmt.Sprintf(`databases = { east = { engine = %q, address = %q, username = %q, password = %q } }`,
		b.Engine, b.Target.Address, b.Target.Username, b.Target.Password)
	src, hub := e.add("src", harness.Classic), e.add("hub", harness.Microservices)
	src.StandIn.AddProcess(goldengate.Process{Name: "ETPC", Kind: goldengate.Extract, Database: "west", Writes: "ea"})
	src.StandIn.AddProcess(goldengate.Process{Name: "PTPC", Kind: goldengate.Extract, Reads: "ea", Writes: "ra", Status: goldengate.Stopped})
	addReader(hub, "RTPC", "ra", "ETPC ==> PTPC", time.Second)
	hub.StandIn.Abend("RTPC", mappingError)

	const arguments = `database = "east", path_deployments = ["src", "hub"]`
	path := e.lag(arguments).is("overdue", "pump src/PTPC stopped []", "replicat hub/RTPC abended [OGG-01296]").Paths[0]
	if frequency := math.Round(path.Age - path.Lag); frequency != 10 {
		t.Errorf("judged by a frequency of %g s, and not by the source's", frequency)
	}
	hub.StandIn.Close()
	e.lag(arguments).is("overdue", "pump src/PTPC stopped []").saying(`the processes of deployment "hub"`)
}

func TestEachReplicatIsReadThroughItsOwnAlias(t *testing.T) {
	t.Parallel()
	for _, access := range []harness.Access{harness.Microservices, harness.Classic} {
		e := newEstate(t)
		hub := e.add("hub", access)
		addExtract(hub)
		addReader(hub, "RORD", "ea", "EORD", 8*time.Second)
		hub.StandIn.AddDatabase(goldengate.Database{Name: "north", Domain: "Billing"})
		hub.StandIn.SetHeartbeat("north", goldengate.DefaultHeartbeat())
		hub.StandIn.AddProcess(goldengate.Process{Name: "RBILL", Kind: goldengate.Replicat, Database: "north", Reads: "./dirdat/ea"})
		hub.StandIn.SetPaths("RBILL", goldengate.Path{Source: "WEST", Target: "NORTH", Path: "EORD ==> RBILL", Lag: time.Second, Age: 100 * time.Second})
		hub.StandIn.SetFile("login.inc", "USERIDALIAS north, DOMAIN Billing\n")
		hub.StandIn.SetFile(hub.StandIn.ParameterFile("RBILL"), "REPLICAT RBILL\n-- USERIDALIAS east\nINCLUDE ./dirprm/login.inc\n")

		e.lag(`deployment = "hub"`).is("overdue").behind(90).saying("RBILL")
		e.lag(`deployment = "hub", frequency_seconds = 3600`).is("overdue").behind(90)

		hub.StandIn.DropHeartbeat("west", goldengate.UpdateJob)
		e.lag(`deployment = "hub"`).is("overdue", "job hub/GG_UPDATE_HEARTBEATS missing []").behind(100)
		e.lag(`deployment = "hub", replicats = ["RORD"]`).is("healthy").behind(8)

		hub.StandIn.SetFile(hub.StandIn.ParameterFile("RBILL"), "REPLICAT RBILL\nUSERID gg, PASSWORD "+rowValue+"\n")
		hub.StandIn.RemoveAlias("north")
		_, err := e.try("goldengate_lag", `deployment = "hub"`)
		if text := fmt.Sprint(err); !strings.Contains(text, "RBILL") || !strings.Contains(text, "credential_alias") || strings.Contains(text, rowValue) {
			t.Errorf("%s: got %v", access, err)
		}
	}
}

func TestAnExtractInTheRootGivesNoFrequencyAndNoCause(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		e := newEstate(d.T)
		e.sites["hub"] = d
		d.StandIn.SetHeartbeat("east", goldengate.DefaultHeartbeat())
		d.StandIn.AddDatabase(goldengate.Database{Name: "cdb", Container: goldengate.Root})
		d.StandIn.AddProcess(goldengate.Process{Name: "EORD", Kind: goldengate.Extract, Database: "cdb", Writes: "ea"})
		addReader(d, "RORD", "ea", "EORD", 20*time.Second)
		e.lag(`deployment = "hub"`).is("healthy").behind(20).saying("set frequency_seconds")
	}, harness.Microservices, harness.Classic)
}

func TestWhatCannotBeReadCostsOnlyTheExplanation(t *testing.T) {
	t.Parallel()
	e, src, hub := routed(t, harness.OCI, harness.OCI, "path")
	const named = wholePath + `, credential_alias = "east", replicats = ["RORD"]`
	for forbidden, says := range map[string]string{"/extracts": "the Extracts", "/replicats": "the Replicats", "/targets": ""} {
		hub.StandIn.Forbid(forbidden)
		e.lag(named).is("healthy").saying(says)
	}
	src.StandIn.Forbid("/sources")
	hub.StandIn.Forbid("/targets")
	e.lag(wholePath).is("healthy").behind(1).saying(`the distribution paths of deployment "src"`, "403")
	src.StandIn.Forbid("/tables/heartbeat")
	e.lag(wholePath).is("healthy").behind(8).saying(`the source's heartbeat of deployment "src"`)

	hub.StandIn.Abend("RORD", mappingError)
	hub.StandIn.Forbid("/info/reports")
	src.StandIn.Close()
	e.lag(wholePath).is("not_delivering", "replicat hub/RORD abended []").saying("the errors of RORD", `the processes of deployment "src"`)
}

func TestTheCauseOfAnAbendOutlivesARestart(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		e := newEstate(d.T)
		e.sites["hub"] = d
		d.StandIn.SetHeartbeat("east", goldengate.DefaultHeartbeat())
		addReader(d, "RORD", "ea", "EORD", time.Second)
		d.StandIn.AppendToReport("RORD", time.Now().Format(time.DateTime)+"  ERROR   OGG-00001  Before the part that is read.\n"+
			strings.Repeat("From Table SHOP.ORDERS: inserts 1\n", 20_000))
		d.StandIn.Abend("RORD", mappingError)
		e.lag(`deployment = "hub"`).is("not_delivering", "replicat hub/RORD abended [OGG-01296]")
		d.StandIn.AutoRestart("RORD", goldengate.Starting)
		e.lag(`deployment = "hub"`).is("not_delivering", "replicat hub/RORD starting [OGG-01296]")
		d.StandIn.AutoRestart("RORD", goldengate.Starting)
		e.lag(`deployment = "hub"`).is("healthy")
	}, harness.Microservices, harness.ClassicOverSSH)
}

// Both ends of a two-way setup have an EORD, a PORD and an RORD, and the same trails.
func TestTheOtherDirectionIsNotBlamed(t *testing.T) {
	t.Parallel()
	e, src, hub := routed(t, harness.Classic, harness.Classic, "pump")
	hub.StandIn.AddProcess(goldengate.Process{Name: "EORD", Kind: goldengate.Extract, Database: "east", Writes: "./dirdat/ea"})
	addPump(hub)
	stopProcess(hub, "PORD")
	stopProcess(hub, "EORD")
	e.lag(`deployment = "hub"`).is("healthy").behind(8)
	e.lag(wholePath).is("healthy").behind(1)
	stopProcess(src, "PORD")
	e.lag(wholePath).is("not_delivering", "pump src/PORD stopped []")
}

func TestACoordinatedReplicatStandsForItsThreads(t *testing.T) {
	t.Parallel()
	for _, access := range []harness.Access{harness.Microservices, harness.OCI, harness.Classic} {
		e := newEstate(t)
		hub := e.add("hub", access)
		hub.StandIn.AddProcess(goldengate.Process{Name: "RSHOP", Kind: goldengate.Replicat, Database: "east", Reads: "ra", Threads: 3})
		hub.StandIn.SetPaths("RSHOP",
			goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> RSHOP002", Lag: time.Second, Age: time.Hour},
			goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> RSHOP001", Lag: time.Second, Age: 2 * time.Second})
		e.lag(`deployment = "hub"`).is("healthy")
		e.lag(`deployment = "hub", credential_alias = "east", replicats = ["rshop"]`).is("healthy")

		// R1001 is a group of its own, and its heartbeat is not R1's.
		addReader(hub, "R1001", "ra", "EORD", time.Second)
		hub.AddReplicat("R1", goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> R1001", Lag: time.Second, Age: time.Second})
		e.lag(`deployment = "hub"`).is("no_heartbeat").saying("through Replicat R1;")
	}
}

func TestTransitThroughADeploymentEndsAtTheApply(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.add("hub", harness.OCI).AddReplicat("RORD", goldengate.Path{
		Source: "WEST", Target: "EAST", Path: "EORD ==> RORD", Lag: 2 * time.Second, Apply: 48 * time.Second, Age: 51 * time.Second,
	})
	if found := e.lag(`deployment = "hub", frequency_seconds = 60`).is("lagging").behind(50); found.Paths[0].Bottleneck != "replicat_apply" {
		t.Errorf("got %+v", found.Paths)
	}
}

func TestManyReplicatsTakeNoMoreSessions(t *testing.T) {
	t.Parallel()
	for access, runs := range map[harness.Access]int{harness.Classic: 3, harness.AdminClient: 1} {
		e := newEstate(t)
		hub := e.add("hub", access)
		for i := range 50 {
			addReader(hub, fmt.Sprint("R", i), "ra", "EORD", time.Second)
		}
		found := e.lag(`deployment = "hub"`).is("healthy")
		if len(found.Paths) != 50 || hub.StandIn.Runs() != runs {
			t.Errorf("%s: got %d paths from %q", access, len(found.Paths), hub.StandIn.Received())
		}
	}
}

func TestASoundPathWithItsFrequencyIsNotLookedInto(t *testing.T) {
	t.Parallel()
	e, src, hub := routed(t, harness.OCI, harness.OCI, "path")
	e.lag(wholePath + `, credential_alias = "east", frequency_seconds = 10`).is("healthy")
	if timesAsked(src, "/extracts/")+timesAsked(src, "/connections")+timesAsked(hub, "/replicats/") > 0 {
		t.Errorf("asked for more than could change the verdict: %q, %q", src.StandIn.Received(), hub.StandIn.Received())
	}
}

func TestATargetWithoutHeartbeatTablesIsToldToAddThem(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		e := newEstate(d.T)
		e.sites["hub"] = d
		d.StandIn.AddProcess(goldengate.Process{Name: "RORD", Kind: goldengate.Replicat, Database: d.Alias, Reads: "ea"})
		for _, found := range []finding{e.lag(`deployment = "hub"`), e.topology("")} {
			found.is("no_heartbeat").saying("the database of Replicat RORD has no heartbeat tables")
		}
		d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
		e.lag(`deployment = "hub"`).is("no_heartbeat").saying("restart any Extract or Replicat")
	}, harness.Microservices, harness.Classic)
}

func TestAFleetNamesAStoppedReplicatThatItCannotJudge(t *testing.T) {
	t.Parallel()
	e, _, _ := routed(t, harness.OCI, harness.OCI, "path")
	spare := e.add("spare", harness.Microservices)
	spare.StandIn.AddProcess(goldengate.Process{Name: "RNEW", Kind: goldengate.Replicat, Database: spare.Alias, Reads: "na"})
	stopProcess(spare, "RNEW")
	e.topology("").is("healthy").saying("Not judged, being stopped and without a heartbeat: spare/RNEW.")
	if found := e.topology(`exclude_replicats = ["RNEW"]`).is("healthy"); strings.Contains(found.Summary, "RNEW") {
		t.Errorf("an excluded Replicat is named: %s", found.Summary)
	}
}
