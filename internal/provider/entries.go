package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"terraform-provider-goldengate/internal/endpoint"
	"terraform-provider-goldengate/internal/ident"
	"terraform-provider-goldengate/internal/report"
	"terraform-provider-goldengate/internal/setting"
)

// problems keeps settings that are wrong apart from those that are missing.
type problems struct{ invalid, missing diag.Diagnostics }

// entry is what every database and deployment has beside its attributes.
type entry struct {
	name string
	// prefix starts the names of its environment variables.
	prefix string
	// unknown names the attributes that are not wholly known.
	unknown []string
}

// readEntries makes an endpoint of each entry of the map of that kind. The zero endpoint stands for an unknown entry.
func readEntries[Model any, Endpoint endpoint.Database | endpoint.Deployment](
	ctx context.Context, kind string, entries types.Map, found *problems, open func(Model, entry) (*Endpoint, error),
) map[string]*Endpoint {
	if entries.IsUnknown() {
		return nil
	}
	var objects map[string]types.Object
	found.invalid.Append(entries.ElementsAs(ctx, &objects, false)...)
	endpoints := map[string]*Endpoint{}
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		object := objects[name]
		e := entry{name: name, prefix: "GOLDENGATE_" + variableName(kind+"_"+name) + "_", unknown: unknownAttributes(ctx, object)}
		var model Model
		found.invalid.Append(object.As(ctx, &model, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true, UnhandledUnknownAsEmpty: true})...)

		var err error
		switch owner, taken := owners[e.prefix]; {
		case !isEndpointName(name):
			err = fmt.Errorf("a name is part of import IDs, so it is 1 to %d bytes with no slash, double quote, control character or outer space. Rename it", ident.MaxBytes)
		case taken:
			err = fmt.Errorf("it would share the variables %s* with %q, and could be sent its password. Rename one of them", e.prefix, owner)
		case object.IsNull():
			continue // as from `condition ? { ... } : null`
		case object.IsUnknown():
			endpoints[name] = new(Endpoint)
		default:
			endpoints[name], err = open(model, e)
		}
		owners[e.prefix] = name

		at, title := path.Root(kind+"s").AtMapKey(name), report.Sentence(kind)
		if unset, ok := errors.AsType[setting.UnsetError](err); ok {
			found.missing.AddAttributeError(at, "Incomplete "+kind+" settings", fmt.Sprintf(
				"%s %q: %s. Set it in the provider block, or set %s.", title, name, err, e.variable(unset.Attribute)))
		} else if err != nil {
			found.invalid.AddAttributeError(at, "Invalid "+kind+" settings", fmt.Sprintf("%s %q: %s.", title, name, err))
		}
	}
	return endpoints
}

func isEndpointName(name string) bool {
	return name != "" && len(name) <= ident.MaxBytes && name == strings.TrimSpace(name) &&
		!strings.ContainsAny(name, `/"`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// orVariable falls back on the attribute's environment variable, unless the value is only unknown.
func (e entry) orVariable(value types.String, attribute string) string {
	if isSet(value) {
		return value.ValueString()
	}
	return os.Getenv(e.variable(attribute))
}

func (e entry) variable(attribute string) string { return e.prefix + variableName(attribute) }

func isSet(value types.String) bool { return value.IsUnknown() || value.ValueString() != "" }

func unknownAttributes(ctx context.Context, object types.Object) []string {
	var names []string
	for name, value := range object.Attributes() {
		if raw, err := value.ToTerraformValue(ctx); err != nil || !raw.IsFullyKnown() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func variableName(text string) string {
	return notInVariable.ReplaceAllString(strings.ToUpper(text), "_")
}

func text(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func secret(description string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}
