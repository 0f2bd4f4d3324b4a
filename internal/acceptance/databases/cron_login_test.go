package databases

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/pgserver"
)

// cronServer is a server of one test's own. pg_cron lives in its database postgres, and jobs run in shop.
type cronServer struct {
	*testing.T
	address    string
	cron, shop *harness.Database
}

// startCronServer makes the logins dba, a superuser, and app, which has the least grants for a job.
func startCronServer(t *testing.T, settings map[string]string) cronServer {
	t.Helper()
	server, err := pgserver.Start(t.Context(), pgserver.Options{Cron: true, Settings: settings})
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, server.Stop()) })
	start := func() (*pgserver.Server, error) { return server, nil }
	s := cronServer{T: t, cron: harness.CronDatabase(t, start), shop: harness.PostgresDatabase(t, "shop", start)}
	s.address = s.shop.Address
	s.cron.Exec("CREATE ROLE dba LOGIN SUPERUSER PASSWORD '"+pgserver.Password+"'", "CREATE ROLE app LOGIN PASSWORD '"+pgserver.Password+"'",
		"GRANT USAGE ON SCHEMA cron TO app", "GRANT EXECUTE ON FUNCTION cron.schedule_in_database, cron.alter_job TO app")
	s.shop.Exec("GRANT CREATE ON SCHEMA public TO app")
	s.cron.Await("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler'", "1")
	return s
}

func (s cronServer) driver(login string) *harness.Driver {
	return harness.NewDriver(s.T, fmt.Sprintf(`databases = { shop = { engine = "postgresql", address = %q, username = %q, password = %q } }`,
		s.address, login, pgserver.Password))
}

// expectReadiness looks in the summary and the findings.
func (s cronServer) expectReadiness(login string, phrases ...string) {
	s.Helper()
	readiness, err := harness.ReadData[json.RawMessage](s.driver(login),
		"goldengate_readiness", `database = "shop", role = "source", uses = ["custom_heartbeat"]`)
	harness.Must(s.T, err)
	harness.Output{T: s.T, Text: string(readiness)}.Saying(phrases...)
}

// admit puts rules before the one that asks everybody for a password.
func (s cronServer) admit(rules ...string) {
	s.Helper()
	lines := "('" + strings.Join(append(rules, "host all all all scram-sha-256"), "'), ('") + "')"
	s.cron.Exec("COPY (VALUES " + lines + ") TO '" + s.cron.Query("SHOW hba_file") + "'")
	before := s.cron.Query("SELECT pg_conf_load_time()")
	s.cron.Exec("SELECT pg_reload_conf()")
	s.cron.Await("SELECT pg_conf_load_time() > '"+before+"'", "t")
}

func hourlyJob(more string) harness.ResourceConfig {
	return harness.ResourceConfig{Address: harness.TidyJob, Arguments: `database = "shop", name = "tidy", statement = "SELECT 1", frequency_seconds = 3600` + more}
}

const jobsAndRunsOf = "SELECT jobname FROM cron.job WHERE username = '%[1]s' UNION ALL SELECT status FROM cron.job_run_details WHERE username = '%[1]s'"

func withoutWorkers() map[string]string {
	return map[string]string{"cron.use_background_workers": "off"}
}

func TestJobThatPgCronCannotLogInForIsRefused(t *testing.T) {
	t.Parallel()
	s := startCronServer(t, withoutWorkers())
	s.expectReadiness("dba", "is not ready", "pg_cron_login (unknown)", "must pass scram-sha-256", "SET cron.use_background_workers = on")
	s.expectReadiness("app", "is not ready", "pg_cron_login (unknown)", "GRANT pg_read_all_settings")

	// The settings are hidden from app, so only a run can tell.
	app := s.driver("app")
	err := app.PlanAndApply(t.Context(), hourlyJob(""))
	harness.Output{T: t, Text: fmt.Sprint(err)}.Saying("The job would never run", `as app: its last try ended in "connection failed"`, "cron.use_background_workers = on")
	s.cron.Expect(fmt.Sprintf(jobsAndRunsOf, "app"), "")

	harness.Must(t, app.PlanAndApply(t.Context(), hourlyJob(", enabled = false")))
	s.cron.Expect(fmt.Sprintf(jobsAndRunsOf, "app"), "tidy")

	// A password that is asked for, and no time to see a run, is no success either.
	err = s.driver("dba").PlanAndApply(t.Context(), harness.ResourceConfig{
		Address: harness.TidyJob, Arguments: `database = "shop", name = "other", statement = "SELECT 1", timeouts = { create = "10s" }`,
	})
	harness.Output{T: t, Text: fmt.Sprint(err)}.Saying("The job would never run", "cron.use_background_workers = on")
	s.cron.Expect(fmt.Sprintf(jobsAndRunsOf, "dba"), "")
}

func TestOneRunProvesTheLoginOfARoleThatSeesNoSetting(t *testing.T) {
	t.Parallel()
	s := startCronServer(t, nil)
	app := s.driver("app")
	harness.Must(t, app.PlanAndApply(t.Context(), hourlyJob("")))
	app.ExpectEmptyPlan(hourlyJob(""))
	s.cron.Expect("SELECT jobname, active FROM cron.job", "tidy|t")
	s.expectReadiness("app", "is ready", "A run since the last reload")

	// That run serves the next job too.
	second := harness.ResourceConfig{Address: harness.TouchJob, Arguments: `database = "shop", name = "second", statement = "SELECT 2"`}
	harness.Must(t, app.PlanAndApply(t.Context(), second))
	const probeRuns = "SELECT count(*) FROM cron.job_run_details WHERE command LIKE 'SELECT 1 -- %'"
	s.cron.Expect(probeRuns, "1")
	harness.Must(t, app.PlanAndApply(t.Context(), harness.ResourceConfig{Address: harness.TidyJob}))
	s.cron.Expect(probeRuns, "0")
}

func TestPgHbaProvesTheLoginWithoutARun(t *testing.T) {
	t.Parallel()
	s := startCronServer(t, withoutWorkers())
	for rules, want := range map[string]string{
		"host all app all trust":        "must pass scram-sha-256",
		"host postgres dba all trust":   "must pass scram-sha-256",
		"host all dba 10.0.0.0/8 trust": "must pass scram-sha-256",
		"host all dba ::1/128 trust":    "must pass scram-sha-256",
		"host all +app all trust":       "is off, and no recent run shows",
		"hostnossl all dba all trust":   "is off, and no recent run shows",
	} {
		s.admit(rules)
		s.expectReadiness("dba", "pg_cron_login (unknown)", want)
	}

	s.admit("host all dba 127.0.0.0/8 trust")
	s.expectReadiness("dba", "is ready", "with no password")
	harness.Must(t, s.driver("dba").PlanAndApply(t.Context(), hourlyJob("")))
	s.cron.Expect("SELECT jobid, active FROM cron.job", "1|t") // a probe would have taken the first id
}
