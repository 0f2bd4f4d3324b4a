package reads

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/goldengate"
)

// lag is a read of the deployment, with an output of one line: name = "status, lag: summary".
func lag(d *harness.Deployment, name, arguments string) string {
	return d.Block("data", "goldengate_lag."+name, d.Login(), arguments) + fmt.Sprintf(`output %[1]q {
  value = "${%[2]s.status}, ${jsonencode(%[2]s.lag_seconds)}: ${%[2]s.summary}"
}
`, name, "data.goldengate_lag."+name)
}

func TestLagThroughADeployment(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
		d.AddReplicat("RTPC", goldengate.Path{
			Source: "ORCL", Target: "ORCL", Path: "ETPC ==> PTPC ==> RTPC", Lag: 5770 * time.Millisecond, Age: 622870 * time.Millisecond,
		})
		d.AddReplicat("RFINE", goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> RFINE", Lag: 2 * time.Second, Age: 55 * time.Second})
		d.AddReplicat("RSILENT")
		const limits = "frequency_seconds = 60; max_lag_seconds = 30; "
		tf := d.Terraform(lag(d, "stalled", limits+`replicats = ["rtpc", "RFINE"]`) +
			"output \"path\" { value = data.goldengate_lag.stalled.paths[0] }\n")
		tf.Succeeds("plan").Saying(
			`stalled = "overdue, 562.87: The path ETPC ==> PTPC ==> RTPC from ORCL to ORCL is at least 562.87 s behind`,
			"age_seconds = 622.87", "transit_seconds = 5.77", "sent_at = null", `extract = "ETPC"`)
		// Apart from the exact ages above, which would grow by the moment for which a reading is reused.
		tf.With(d.Provider()+lag(d, "fine", limits+`replicats = ["RFINE"]`)+lag(d, "mistyped", limits+`replicats = ["RFINE", "R9 *"]`)).Succeeds("plan").Saying(
			`fine = "healthy, 2:`, `mistyped = "no_heartbeat, null: There is no Replicat R9 *`)
		if slices.ContainsFunc(d.StandIn.Received(), func(sent string) bool { return strings.Contains(sent, "RSILENT") || strings.Contains(sent, "R9") }) {
			d.Errorf("asked about a Replicat that is not to be judged: %q", d.StandIn.Received())
		}

		tf.With(d.Provider()+lag(d, "all", limits)).Succeeds("plan").Saying(`all = "no_heartbeat, null:`, "through Replicat RSILENT", "(overdue, 562.87 s)")
		d.StandIn.DropHeartbeat(d.Alias)
		tf.Succeeds("plan").Saying(`all = "no_heartbeat, null:`, "Replicat RFINE, RSILENT, RTPC has no heartbeat tables")
	})
}

// No Replicat restarts here, so none can deliver a heartbeat, on a real deployment either.
func TestLagOfAHeartbeatThatNoReplicatHasSeen(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		if d.StandIn != nil {
			d.AddReplicat("RORD")
		}
		harness.RunSteps(d.T, resource.TestStep{
			Config: d.HeartbeatTable("force_destroy = true") + lag(d, "it", "frequency_seconds = 60; depends_on = ["+harness.HeartbeatTableAddress+"]"),
			Check:  resource.TestCheckResourceAttr("data.goldengate_lag.it", "status", "no_heartbeat"),
		})
	}, harness.Classic, harness.RealAccess)
}

func TestLagWaitsThroughADeployment(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
		d.AddReplicat("RLIVE", goldengate.Path{Source: "FAR", Target: "EAST", Path: "E1 ==> RLIVE", Live: true, Frequency: time.Second})
		d.AddReplicat("ROLD", goldengate.Path{Source: "FAR", Target: "EAST", Path: "E1 ==> ROLD", Lag: time.Second, Age: time.Hour})
		const limits = "frequency_seconds = 7200; max_clock_skew_seconds = 0; "
		d.Terraform(lag(d, "live", limits+`replicats = ["RLIVE"]; wait_seconds = 120`)+lag(d, "old", limits+`replicats = ["ROLD"]; wait_seconds = 1`)).
			Succeeds("plan").Saying(`live = "healthy`, `old = "no_heartbeat, null:`, "after the wait began")
	}, harness.Microservices, harness.Classic)
}

func TestLagOnClassicTakesADatabasesLogin(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		d.StandIn.AddDatabase(goldengate.Database{Name: "east", Address: "pdbeast", Password: "Dblogin_9"})
		d.StandIn.SetHeartbeat("east", goldengate.DefaultHeartbeat())
		d.AddReplicat("RORD", goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> RORD", Lag: time.Second, Age: time.Second})
		databases := `databases = { east = { address = "pdbeast", username = "ggadmin", password = "Dblogin_9" } }`
		harness.NewTerraform(d.T, strings.Replace(d.Provider(), "deployments", databases+"\n  deployments", 1)+
			strings.Replace(lag(d, "it", "frequency_seconds = 60"), d.Login(), `login_database = "east"`, 1)).
			Succeeds("plan").Saying(`it = "healthy, 1:`).NotSaying("Dblogin_9")
	}, harness.Classic)
}

func TestLagWithoutTheDeployment(t *testing.T) {
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		const tolerant = "frequency_seconds = 60; tolerate_unreachable = true"
		url := fmt.Sprintf("%q", d.StandIn.URL())
		tf := harness.NewTerraform(d.T, "resource \"terraform_data\" \"url\" { input = "+url+" }\n"+
			strings.Replace(d.Provider(), url, "terraform_data.url.output", 1)+lag(d, "it", tolerant))
		tf.Succeeds("plan").Saying(`it = "unknown, null:`)

		tf.With(strings.Replace(d.Provider(), goldengate.Password, "wrong", 1) + lag(d, "it", tolerant)).Fails("plan").Saying("Cannot read the lag")
		tf.With(d.Provider()+lag(d, "back", tolerant+`; direction = "outgoing"`)+lag(d, "astray", `path_deployments = ["hbu"]`)).
			Fails("plan").Saying("only what its Replicats received", `declares no deployment "hbu"`)

		d.StandIn.Close()
		tf.With(d.Provider() + lag(d, "it", tolerant)).Succeeds("plan").Saying(`it = "unreachable, null:`)
		tf.With(d.Provider() + lag(d, "it", "frequency_seconds = 60")).Fails("plan").Saying(`Cannot read the lag at deployment "hub"`)
	}, harness.Microservices)
}

func TestLagRefusesArgumentsThatDoNotGoTogether(t *testing.T) {
	t.Parallel()
	harness.NewTerraform(t, lagBlock("both", `deployment = "hub"; table = "hb"`)+lagBlock("alias", `credential_alias = "a"; login_database = "b"`)+
		lagBlock("domain", `credential_domain = "d"`)+"data \"goldengate_lag\" \"neither\" {}\n").Fails("validate").Saying(
		`"both" { Set exactly one of database and deployment`, `"neither" {} Set exactly one of database and deployment`,
		`"table" cannot be specified`,
		`"deployment" must be specified`, `"credential_alias" cannot be specified`, `"credential_alias" must be specified`)
}
