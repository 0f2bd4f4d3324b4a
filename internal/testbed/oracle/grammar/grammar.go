// Package grammar checks statements against ANTLR's PL/SQL grammar, which is independent of the stand-in's translator.
package grammar

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-goldengate/internal/testbed/tools"
)

//go:embed check.mjs
var script string

// Check returns an error for each statement that is not exactly one statement of Oracle's.
// The parser is slow to warm up, so give it a whole corpus at once, such as a stand-in's Corpus.
func Check(ctx context.Context, statements []string) error {
	statements = distinctShapes(statements)
	if len(statements) == 0 {
		return errors.New("no statements to check")
	}
	for i, statement := range statements {
		if strings.HasPrefix(statement, "ALTER SESSION ") {
			statements[i] = numericSetting.ReplaceAllString(statement, "= '$1'")
		}
	}
	known, err := openAccepted()
	if err != nil {
		return err
	}
	statements = slices.DeleteFunc(statements, known.has)
	if len(statements) == 0 {
		return nil
	}
	problems, err := parse(ctx, statements)
	if err != nil {
		return fmt.Errorf("running the PL/SQL parser: %w", err)
	}
	var passed []string
	var errs []error
	for i, statement := range statements {
		if problems[i] == "" {
			passed = append(passed, statement)
		} else {
			errs = append(errs, fmt.Errorf("%s in:\n%s", problems[i], statement))
		}
	}
	return errors.Join(append(errs, known.add(passed))...)
}

// numericSetting is a gap in the grammar, which lets ALTER SESSION set only words and strings.
var numericSetting = regexp.MustCompile(`= (\d+)\b`)

// parse returns each statement's first problem, or "".
func parse(ctx context.Context, statements []string) ([]string, error) {
	node, nodeErr := tools.Node()
	modules, modulesErr := tools.NodeModules()
	input, err := json.Marshal(statements)
	if err = errors.Join(nodeErr, modulesErr, err); err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, node, "--input-type=module", "--eval", script)
	command.Dir, command.Stdin, command.Stderr = filepath.Dir(modules), bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	var problems []string
	err = json.Unmarshal(output, &problems)
	return problems, err
}

// A comment is matched too, so that a quote inside it opens nothing.
var variablePart = regexp.MustCompile(`(?s)--[^\n]*\n|/\*.*?\*/|'(?:[^']|'')*'|"[^"]+"|\b\d+|\s+`)

// shapeOf is the same for statements that differ only in literals, quoted names and spacing.
func shapeOf(statement string) string {
	return variablePart.ReplaceAllStringFunc(statement, func(part string) string {
		switch {
		case strings.TrimSpace(part) == "":
			return " "
		case part[0] >= '0' && part[0] <= '9':
			return "0"
		}
		return part[:1] + part[len(part)-1:]
	})
}

// distinctShapes keeps the first statement of each shape.
func distinctShapes(statements []string) []string {
	seen := map[string]bool{}
	var distinct []string
	for _, statement := range statements {
		if shape := shapeOf(statement); !seen[shape] {
			seen[shape] = true
			distinct = append(distinct, statement)
		}
	}
	return distinct
}
