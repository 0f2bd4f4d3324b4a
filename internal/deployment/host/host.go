// Package host runs programs and edits files on the machine that holds a GoldenGate
// installation: this one, or another over SSH.
package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-goldengate/internal/deployment"
)

const (
	// MaxOutputBytes limits what one program may print.
	MaxOutputBytes = 4 << 20
	// CallTimeout applies to a call whose context has no deadline.
	CallTimeout = 30 * time.Second
	// maxCalls at a time stays well below the ten sessions that OpenSSH allows a connection.
	maxCalls = 4
	// MaxFileReads at a time come on top, since all of them share the one SFTP session.
	MaxFileReads = 16
)

// Host is a machine. It is safe for concurrent use. Paths are separated by slashes.
type Host interface {
	// Name says which machine this is, without the network.
	Name() (string, error)
	// Run waits for the program to end. An exit status other than 0 is not an error.
	Run(ctx context.Context, command Command) (Result, error)
	// ListFiles names what a folder holds, but for its folders. A missing folder is an error.
	ListFiles(ctx context.Context, folder string) ([]string, error)
	// ReadFile reports a file as missing only if its folder exists.
	ReadFile(ctx context.Context, path string) (content []byte, exists bool, err error)
	// ReadTail gives at most limit bytes from the end of a file, and nothing of a missing one.
	ReadTail(ctx context.Context, path string, limit int64) ([]byte, error)
	// WriteFile creates a file under the umask, or replaces one. It follows a symbolic link, and keeps
	// the mode, owner, ACL and hard links or else changes nothing. It is atomic unless those need a write in place.
	WriteFile(ctx context.Context, path string, content []byte) error
	// DeleteFile succeeds if the file is gone already.
	DeleteFile(ctx context.Context, path string) error
	// Close drops any connection.
	Close() error
}

// Command is a program to run. It has no arguments, since other users of a machine can read those.
type Command struct {
	// Program, if a relative path, starts from Folder.
	Program string
	Folder  string
	// Environment is added to that of the SSH login or, locally, to the part of ours that holds no secret.
	Environment map[string]string
	Input       string
	// AsOwner refuses to run Program, which is in Folder, as anyone but its owner.
	AsOwner bool
}

// Result is how a program ended.
type Result struct {
	// Output is standard output and standard error together.
	Output     string
	ExitStatus int
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (c Command) assignments() ([]string, error) {
	var assignments []string
	for _, name := range slices.Sorted(maps.Keys(c.Environment)) {
		if !variableName.MatchString(name) {
			return nil, fmt.Errorf("%q in `environment` is not a variable's name, which is letters, digits and _", name)
		}
		if strings.ContainsRune(c.Environment[name], 0) {
			return nil, fmt.Errorf("the value of %s in `environment` holds a NUL character", name)
		}
		assignments = append(assignments, name+"="+c.Environment[name])
	}
	return assignments, nil
}

// transport is what differs between this machine and another.
type transport interface {
	Name() (string, error)
	Close() error
	run(ctx context.Context, command Command, assignments []string, output *capture) (status int, err error)
	withFiles(ctx context.Context, use func(filesystem) error) error
}

type machine struct {
	transport
	slots, readSlots chan struct{}
}

func newMachine(t transport) Host {
	return machine{transport: t, slots: make(chan struct{}, maxCalls), readSlots: make(chan struct{}, MaxFileReads)}
}

// call returns as soon as the context ends, even if work is stuck on a dead link or disk.
func call[T any](ctx context.Context, m machine, what string, work func(context.Context) (T, error)) (T, error) {
	if _, set := ctx.Deadline(); !set {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, CallTimeout)
		defer cancel()
	}
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		select {
		case m.slots <- struct{}{}:
			defer func() { <-m.slots }()
			if ctx.Err() == nil {
				value, err := work(ctx)
				done <- outcome{value, err}
			}
		case <-ctx.Done():
		}
	}()
	select {
	case o := <-done:
		if ctx.Err() == nil {
			return o.value, o.err
		}
	case <-ctx.Done():
	}
	var none T
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return none, fmt.Errorf("%w: gave up waiting to %s: %w", deployment.ErrUnreachable, what, ctx.Err())
	}
	return none, fmt.Errorf("%s: %w", what, context.Cause(ctx))
}

func (m machine) Run(ctx context.Context, command Command) (Result, error) {
	assignments, err := command.assignments()
	if err != nil {
		return Result{}, err
	}
	return call(ctx, m, "run "+command.Program, func(ctx context.Context) (Result, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		output := &capture{stop: stop}
		status, err := m.run(ctx, command, assignments, output)
		text, overflowed := output.result()
		if overflowed {
			return Result{}, fmt.Errorf("%s printed more than %d MiB, and was ended", command.Program, MaxOutputBytes>>20)
		}
		return Result{Output: text, ExitStatus: status}, err
	})
}

// capture collects output, and stops the program once there is too much.
type capture struct {
	stop func()

	mu         sync.Mutex
	text       strings.Builder
	overflowed bool
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.text.Len()+len(p) > MaxOutputBytes {
		c.overflowed = true
		c.stop()
		return len(p), nil
	}
	return c.text.Write(p)
}

func (c *capture) result() (text string, overflowed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String(), c.overflowed
}

// Failing returns a host that answers every call with err. It stands for an endpoint that is not known yet.
func Failing(err error) Host { return failing{err} }

type failing struct{ err error }

func (f failing) Name() (string, error)                                  { return "", f.err }
func (f failing) Run(context.Context, Command) (Result, error)           { return Result{}, f.err }
func (f failing) ListFiles(context.Context, string) ([]string, error)    { return nil, f.err }
func (f failing) ReadFile(context.Context, string) ([]byte, bool, error) { return nil, false, f.err }
func (f failing) WriteFile(context.Context, string, []byte) error        { return f.err }
func (f failing) DeleteFile(context.Context, string) error               { return f.err }
func (failing) Close() error                                             { return nil }
