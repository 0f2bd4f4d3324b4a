package grammar

import (
	"slices"
	"strings"
	"testing"
)

func TestCheckRefusesOnlyWrongStatements(t *testing.T) {
	right := []string{
		`SELECT TO_CHAR(a, 'YYYY') FROM "App"."T" WHERE b = :1`,
		`ALTER TABLE t ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS`,
		`BEGIN DBMS_SCHEDULER.DISABLE(name => :1, force => TRUE); END;`,
		`COMMIT`,
	}
	wrong := []string{
		`SELECT a FROM t LIMIT 1`,
		"SELECT a FROM t `",
		`SELECT a, FROM t`,
		`DROP TABLE a; DROP TABLE b`,
		`BEGIN IF a THEN NULL; END; END;`,
		`-- nothing`,
	}
	err := Check(t.Context(), slices.Concat(right, wrong))
	if err == nil {
		t.Fatal("all were accepted")
	}
	for _, statement := range slices.Concat(right, wrong) {
		if refused := strings.Contains(err.Error()+"\n", "in:\n"+statement+"\n"); refused != slices.Contains(wrong, statement) {
			t.Errorf("refused is %t for %s\n%v", refused, statement, err)
		}
	}
}

func TestCheckRemembersNoWrongStatement(t *testing.T) {
	for range 2 {
		if Check(t.Context(), []string{"COMMIT", "ROLLBACK ROLLBACK"}) == nil {
			t.Fatal("it was accepted")
		}
	}
}

func TestCheckRefusesAnEmptyCorpus(t *testing.T) {
	if Check(t.Context(), nil) == nil {
		t.Error("checking nothing passed")
	}
}

func TestCheckSavedReadsEveryFile(t *testing.T) {
	folder := t.TempDir()
	wrong := []string{"-- nothing", "COMMIT COMMIT"}
	for _, statement := range wrong {
		if err := Save(folder, []string{statement}); err != nil {
			t.Fatal(err)
		}
	}
	err := CheckSaved(t.Context(), folder)
	for _, statement := range wrong {
		if err == nil || !strings.Contains(err.Error(), statement) {
			t.Errorf("%q was not refused: %v", statement, err)
		}
	}
}

func TestDistinctShapes(t *testing.T) {
	want := []string{`SELECT 'a', 1 FROM "T"`, `SELECT 'a', 1 FROM t`, "-- it's\nDROP TABLE 'a'", "-- it's\nDROP VIEW 'a'"}
	if got := distinctShapes(append(slices.Clone(want), "SELECT  'it''s', 25\nFROM \"u\"")); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
