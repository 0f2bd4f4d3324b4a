package deployment

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-goldengate/internal/heartbeat"
)

const (
	// MaxReportBytes is how much of the end of a report or a log is read.
	MaxReportBytes = 256 << 10
	maxErrorCodes  = 5
	// abending closes the report of every abend, and says nothing of its cause.
	abending = "OGG-01668"
)

var (
	messageHead = regexp.MustCompile(`(?m)^\s*(\d{4}-\d\d-\d\d[T ]\d\d:\d\d):\S+\s+(INFO|WARNING|ERROR)\s+(OGG-\d{5})\b`)
	blankLine   = regexp.MustCompile(`\n\s*\n`)
)

type logMessage struct{ minute, severity, code, text string }

func logMessages(log string) []logMessage {
	heads := messageHead.FindAllStringSubmatchIndex(log, -1)
	messages := make([]logMessage, len(heads))
	for i, at := range heads {
		end := len(log)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		// What follows a blank line is statistics, or a dump of the row.
		text := blankLine.Split(log[at[1]:end], 2)[0]
		messages[i] = logMessage{minute: log[at[2]:at[3]], severity: log[at[4]:at[5]], code: log[at[6]:at[7]], text: text}
	}
	return messages
}

func (m logMessage) isCause() bool { return m.severity == "ERROR" && m.code != abending }

func (m logMessage) codes() []string {
	return append([]string{m.code}, heartbeat.OracleCodes(m.text)...)
}

// ReportCodes gives the OGG and ORA codes of the errors that ended a run. Nothing else leaves a report, which can quote rows.
func ReportCodes(report string) []string {
	messages := logMessages(report)
	last := len(messages) - 1
	for last >= 0 && !messages[last].isCause() {
		last--
	}
	if last < 0 {
		return nil
	}
	// Errors that the process has outlived come before its last minute, and the one before that.
	var ofErrors, ofWarnings []string
	for _, m := range messages[:last+1] {
		switch {
		case !sameOrNextMinute(m.minute, messages[last].minute):
		case m.isCause():
			ofErrors = append(ofErrors, m.codes()...)
		case m.severity == "WARNING": // a Replicat gives the database's error as one
			ofWarnings = slices.Concat(m.codes()[1:], ofWarnings)
		}
	}
	return distinctCodes(append(ofErrors, ofWarnings...))
}

func sameOrNextMinute(earlier, later string) bool {
	const layout = "2006-01-02 15:04"
	from, fromErr := time.Parse(layout, strings.Replace(earlier, "T", " ", 1))
	to, toErr := time.Parse(layout, strings.Replace(later, "T", " ", 1))
	return fromErr != nil || toErr != nil || to.Sub(from) <= time.Minute
}

// LogCodes gives the codes of the last error in a deployment's log that names the distribution path.
func LogCodes(log, name string) []string {
	names := regexp.MustCompile(`(?:^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "?")) + `(?:$|[^\w.-]|\.\s|\.$)`)
	for _, m := range slices.Backward(logMessages(log)) {
		if m.isCause() && names.MatchString(m.text) {
			return distinctCodes(m.codes())
		}
	}
	return nil
}

// distinctCodes copies them, so that they do not keep the report in memory.
func distinctCodes(codes []string) []string {
	var distinct []string
	for _, code := range codes {
		if len(distinct) < maxErrorCodes && !slices.Contains(distinct, code) {
			distinct = append(distinct, strings.Clone(code))
		}
	}
	return distinct
}

// LooksBack reports whether the cause may be in the previous report, since an automatic restart opens a new one.
func (d Detail) LooksBack() bool { return d.Status == Abended || d.Status == Starting }
