package cli

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-goldengate/internal/deployment"
	"terraform-provider-goldengate/internal/deployment/host"
	"terraform-provider-goldengate/internal/params"
)

func (c *Classic) ListProcesses(ctx context.Context) deployment.Listing {
	processes, err := c.Processes(ctx)
	if err != nil {
		return deployment.Listing{Unread: map[deployment.ProcessKind]error{deployment.Extract: err, deployment.Replicat: err}}
	}
	return deployment.Listing{Processes: processes}
}

// DistributionPaths gives none: Classic has pumps.
func (*Classic) DistributionPaths(context.Context) ([]deployment.Detail, error) { return nil, nil }

// Describe takes one run of GGSCI, and reads each process's parameter file.
func (c *Classic) Describe(ctx context.Context, processes []deployment.Process) []deployment.Detail {
	replies, err := c.ggsci.askEach(ctx, entry{}, "INFO EXTRACT *, DETAIL", "INFO REPLICAT *, DETAIL")
	sections, bigData := map[string]string{}, false
	for _, r := range replies {
		splitGroups(r.text, sections)
		bigData = bigDataBanner.MatchString(r.banner)
	}
	details := make([]deployment.Detail, len(processes))
	var reading errgroup.Group
	reading.SetLimit(host.MaxFileReads)
	for i, process := range processes {
		section, shown := sections[process.Name]
		details[i] = parseDetail(process, section)
		if !shown {
			details[i].Err = cmp.Or(err, errors.New("INFO does not show it"))
		}
		if bigData || details[i].Kind == deployment.Pump {
			continue
		}
		file := c.resolve(firstGroup(parameterLine, section), relative(c.ParameterFile(process.Name)))
		reading.Go(func() error {
			credential, err := c.credentialIn(ctx, file)
			details[i].Credential, details[i].Err = credential, cmp.Or(err, details[i].Err)
			return nil
		})
	}
	_ = reading.Wait() // each detail keeps its own error
	return details
}

var (
	groupHead  = regexp.MustCompile(`(?im)^[ \t]*(?:EXTRACT|REPLICAT)[ \t]+(\S+)[ \t]+(?:Initialized|Last Started)\b`)
	inputTrail = regexp.MustCompile(`(?im)^\s*Log Read Checkpoint\s+File[ \t]+(.*?)(?:\d{9}|\d{6})[ \t]*$`)
	// outputTrail is a name, Seqno, RBA and Max MB. Old releases lack the type.
	outputTrail = regexp.MustCompile(`(?m)^\s*(\S+)[ \t]+\d+[ \t]+\d+[ \t]+\d+(?:[ \t]+([A-Z]+))?[ \t]*$`)
	coordinated = regexp.MustCompile(`(?im)^\s*COORDINATED\s+Coordinator\b`)
	reportLine  = regexp.MustCompile(`(?im)^\s*Report file[ \t]+(.*\S)`)
)

// splitGroups files what INFO says of each group under its name.
func splitGroups(text string, sections map[string]string) {
	heads := groupHead.FindAllStringSubmatchIndex(text, -1)
	for i, at := range heads {
		end := len(text)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		sections[strings.ToUpper(text[at[2]:at[3]])] = text[at[0]:end]
	}
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func parseDetail(process deployment.Process, section string) deployment.Detail {
	detail := deployment.Detail{
		Process: process, Coordinated: coordinated.MatchString(section),
		Reads: deployment.TrailName("", firstGroup(inputTrail, section)), ReportFile: firstGroup(reportLine, section),
	}
	if detail.Kind == deployment.Extract && detail.Reads != "" {
		detail.Kind = deployment.Pump
	}
	if at := trailsHeading.FindStringIndex(section); at != nil {
		for _, row := range outputTrail.FindAllStringSubmatch(section[at[1]:], -1) {
			remote := row[2] == "RMTTRAIL" || (row[2] == "" && detail.Kind == deployment.Pump)
			detail.Writes = append(detail.Writes, deployment.OutputTrail{Name: deployment.TrailName("", row[1]), Remote: remote})
		}
	}
	return detail
}

// resolve finds a file that GGSCI has named, or else the usual one.
func (c *Classic) resolve(named, usual string) string {
	file := strings.ReplaceAll(cmp.Or(named, usual), `\`, "/")
	if host.IsAbsolute(file) {
		return file
	}
	return path.Join(c.home, file)
}

func (c *Classic) credentialIn(ctx context.Context, file string) (deployment.Credential, error) {
	content, _, err := c.host.ReadFile(ctx, file)
	alias, domain := params.LoginAlias(content, func(name string) ([]byte, bool) {
		included, exists, failure := c.ReadFile(ctx, name)
		err = cmp.Or(err, failure)
		return included, exists
	})
	if alias == "" {
		return deployment.Credential{}, err
	}
	return deployment.Credential{Alias: alias, Domain: cmp.Or(domain, deployment.DefaultDomain)}, nil
}

// ErrorCodes reads the report's file, since VIEW REPORT prints all of it, and may start a pager.
func (c *Classic) ErrorCodes(ctx context.Context, process deployment.Detail) ([]string, error) {
	current := c.resolve(process.ReportFile, "dirrpt/"+process.Name+".rpt")
	report, err := c.host.ReadTail(ctx, current, deployment.MaxReportBytes)
	if codes := deployment.ReportCodes(string(report)); err != nil || codes != nil || !process.LooksBack() {
		return codes, err
	}
	extension := path.Ext(current)
	report, err = c.host.ReadTail(ctx, strings.TrimSuffix(current, extension)+"0"+extension, deployment.MaxReportBytes)
	return deployment.ReportCodes(string(report)), err
}
