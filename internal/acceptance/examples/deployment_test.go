package examples

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/goldengate"
)

// exampleDeployment is a deployment with the aliases that the examples use.
func exampleDeployment(t *testing.T, w harness.Access) *harness.Deployment {
	t.Helper()
	d := harness.NewDeployment(t, w, harness.AssumedFor(w))
	if !d.BigData() {
		d.StandIn.AddDatabase(goldengate.Database{Name: "west", Container: "PDBWEST", Alias: "ggwest"})
		d.StandIn.AddDatabase(goldengate.Database{Name: "east", Container: "PDBEAST", Alias: "ggeast"})
	}
	return d
}

func capturing(d *harness.Deployment) *harness.Deployment {
	d.StandIn.AddProcess(goldengate.Process{Name: "EORD", Kind: goldengate.Extract, Database: "west"})
	return d
}

// delivering adds a Replicat whose heartbeat, once the tables exist, is of that age.
func delivering(d *harness.Deployment, replicat string, age time.Duration) *harness.Deployment {
	d.AddReplicat(replicat, goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> " + replicat, Lag: time.Second, Age: age})
	return d
}

// trust puts the deployment's CA among the system's, where a public CA would be.
func trust(tf harness.Terraform, d *harness.Deployment) {
	file := filepath.Join(tf.Folder, "ca.pem")
	harness.Must(tf.T, os.WriteFile(file, []byte(d.StandIn.CACertificate()), 0o600))
	export(tf, "SSL_CERT_FILE="+file)
}

func logInTo(tf harness.Terraform, deployments ...string) {
	for _, name := range deployments {
		export(tf, "GOLDENGATE_DEPLOYMENT_"+strings.ToUpper(name)+"_PASSWORD="+goldengate.Password)
	}
}

// classicHosts is two installations behind one SSH server.
type classicHosts struct{ source, target *harness.Deployment }

func newClassicHosts(t *testing.T) classicHosts {
	return classicHosts{exampleDeployment(t, harness.ClassicOverSSH), exampleDeployment(t, harness.Classic)}
}

func (h classicHosts) edits() []string {
	return []string{
		`"/u01/app/ogg"`, fmt.Sprintf("{ source = %q, target = %q }[name]", h.source.Home, h.target.Home),
		`user = "oracle"`, fmt.Sprintf("user = %q", h.source.SSH.User),
	}
}

func (h classicHosts) attributes(host, key string) string {
	return fmt.Sprintf("%s = %q, %s = %q", host, h.source.SSH.Address, key, h.source.SSH.HostKey)
}

func TestExampleOnOCI(t *testing.T) {
	t.Parallel()
	d := exampleDeployment(t, harness.OCI)
	tf := openExample(t, "oci")
	trust(tf, d)
	logInTo(tf, "oci")
	export(tf, "TF_VAR_stand_in_url="+d.StandIn.URL(), `TF_VAR_connection_ids={ source = "ggwest", target = "ggeast" }`,
		"TF_VAR_compartment_id=unused", "TF_VAR_subnet_id=unused", "TF_VAR_password_secret_id=unused")
	output := tf.Succeeds("apply").Saying("5 added", "There is no Replicat")
	_, later, _ := strings.Cut(output.Text, "goldengate_heartbeat_table.target: Creation complete")
	harness.Output{T: t, Text: later}.Saying("goldengate_heartbeat_table.source: Creating")
	delivering(d, "RORD", time.Second)
	expectEmptyPlan(tf)
}

func TestExampleOnClassic(t *testing.T) {
	t.Parallel()
	hosts := newClassicHosts(t)
	capturing(hosts.source).StandIn.AddProcess(goldengate.Process{Name: "PORD", Kind: goldengate.Extract})
	delivering(hosts.target, "RORD", time.Second).StandIn.RemoveFile("GLOBALS")
	tf := openExample(t, "classic", hosts.edits()...)
	export(tf, fmt.Sprintf("TF_VAR_hosts={ source = { %[1]s }, target = { %[1]s } }", hosts.attributes("name", "key")),
		"TF_VAR_oracle_home="+t.TempDir(), "TF_VAR_private_key="+hosts.source.SSH.PrivateKey)
	tf.Succeeds("apply").Saying("4 added")
	expectEmptyPlan(tf)
	hosts.source.ExpectProcess("PORD", goldengate.Running, 1)
	hosts.target.ExpectProcess("RORD", goldengate.Running, 1)
}

func TestExampleOnBigData(t *testing.T) {
	t.Parallel()
	source, target := capturing(exampleDeployment(t, harness.Microservices)), delivering(exampleDeployment(t, harness.AdminClient), "RKAFKA", time.Second)
	target.StandIn.RemoveFile("GLOBALS")
	program, err := target.StandIn.InstallAdminClient(t.Context(), t.TempDir())
	harness.Must(t, err)
	tf := openExample(t, "big-data")
	logInTo(tf, "oracle", "kafka")
	export(tf, "TF_VAR_oracle_url="+source.StandIn.URL(), "TF_VAR_big_data_url="+target.StandIn.URL(), "TF_VAR_admin_client="+program,
		"TF_VAR_big_data_ca="+target.StandIn.CACertificate())
	tf.Succeeds("apply").Saying("3 added")
	expectEmptyPlan(tf)
	target.ExpectProcess("RKAFKA", goldengate.Running, 1)
}

func TestExampleOfAdopting(t *testing.T) {
	t.Parallel()
	d := exampleDeployment(t, harness.Microservices)
	d.StandIn.SetHeartbeat("east", goldengate.DefaultHeartbeat())
	tf := openExample(t, "adopt")
	logInTo(tf, "east")
	export(tf, "TF_VAR_url="+d.StandIn.URL())
	tf.Converges().Saying("2 imported, 0 added, 0 changed")

	// Letting go, as the guide has it: its block stands in for the resource and its import.
	kept, _, _ := strings.Cut(repositoryText(t, "examples/adopt/main.tf"), "import {\n  to = goldengate_heartbeat_table")
	for _, block := range fencedHCL.FindAllStringSubmatch(repositoryText(t, "templates/guides/adopt.md.tmpl"), -1) {
		if strings.HasPrefix(block[1], "removed") {
			kept += block[1]
		}
	}
	tf.With(kept).Converges().Saying("0 destroyed")
	d.ExpectHeartbeat(harness.Unchanged)
}

func TestExampleOfAFleet(t *testing.T) {
	t.Parallel()
	orders := delivering(capturing(exampleDeployment(t, harness.Microservices)), "RORD", time.Second)
	billing := delivering(capturing(exampleDeployment(t, harness.Microservices)), "RORD", time.Hour)
	const path = `{ url = %q, source_alias = "ggwest", target_alias = "ggeast", extracts = ["EORD"], replicats = ["RORD"], force_destroy = true }`
	tf := openExample(t, "fleet")
	logInTo(tf, "orders", "billing")
	export(tf, fmt.Sprintf("TF_VAR_paths={ billing = "+path+" }", billing.StandIn.URL()))
	const outage = "billing: The path EORD ==> RORD"
	tf.Succeeds("apply").Saying("2 added", "Check block assertion failed", outage)

	// The outage stays in the plan that adds a deployment.
	export(tf, fmt.Sprintf("TF_VAR_paths={ orders = "+path+", billing = "+path+" }", orders.StandIn.URL(), billing.StandIn.URL()))
	tf.Succeeds("plan").Saying("2 to add, 0 to change", outage)
	tf.Succeeds("apply").Saying("2 added", outage).NotSaying("orders: The path")

	tf.Succeeds("destroy", `-target=module.heartbeat["billing"]`).Saying("2 destroyed")
	billing.ExpectProcess("RORD", goldengate.Running, 2)
	orders.ExpectProcess("RORD", goldengate.Running, 1)

	orders.StandIn.Close()
	tf.Succeeds("plan", "-refresh=false").Saying("2 to add, 0 to change", "orders: Cannot read", `billing: In deployment "billing", the database of Replicat RORD has no heartbeat tables`)
}

func TestQuickStartOnlyReads(t *testing.T) {
	t.Parallel()
	d := delivering(capturing(exampleDeployment(t, harness.OCI)), "RORD", time.Second)
	d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
	tf := openExample(t, "quick-start")
	trust(tf, d)
	logInTo(tf, "hub")
	export(tf, "TF_VAR_url="+d.StandIn.URL(), "TF_VAR_username="+goldengate.Username)
	tf.Succeeds("plan").Saying("The path EORD ==> RORD from WEST to EAST is 1 s behind, within the limit of 120 s")

	d.StandIn.Abend("RORD", "ERROR OGG-01296 Error mapping from SHOP.ORDERS to SHOP.ORDERS.")
	tf.Succeeds("plan").Saying("Check block assertion failed", "Replicat RORD in deployment hub is abended, with OGG-01296.")
	for _, request := range d.StandIn.Received() {
		if !strings.HasPrefix(request, "GET ") {
			t.Errorf("it sent %s", request)
		}
	}
}
