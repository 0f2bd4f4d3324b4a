package grammar

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"terraform-provider-goldengate/internal/testbed/tools"
)

// accepted is a folder with an empty file for each shape that this parser and script have passed.
// A first parse of the whole corpus takes minutes, and its answers never change.
type accepted string

func openAccepted() (accepted, error) {
	modules, err := tools.NodeModules()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(filepath.Dir(modules), "accepted")
	return accepted(folder), os.MkdirAll(folder, 0o750)
}

func (a accepted) file(statement string) string {
	return filepath.Join(string(a), fmt.Sprintf("%x", sha256.Sum256([]byte(script+shapeOf(statement)))))
}

func (a accepted) has(statement string) bool {
	_, err := os.Stat(a.file(statement))
	return err == nil
}

func (a accepted) add(statements []string) error {
	var errs []error
	for _, statement := range statements {
		errs = append(errs, os.WriteFile(a.file(statement), nil, 0o600))
	}
	return errors.Join(errs...)
}
