package schema

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Check says why oslo.config would reject one line's value for the option. The error
// completes a sentence about the value ("is below the minimum 1") and never quotes it.
func (o *Option) Check(value string) error {
	switch o.Type {
	case Boolean:
		if !slices.Contains([]string{"true", "yes", "on", "1", "false", "no", "off", "0"}, strings.ToLower(value)) {
			return errors.New("is not a boolean; use true or false")
		}
	case Integer, Port, Float:
		return o.checkNumber(strings.TrimSpace(value))
	case List:
		list := strings.TrimRight(strings.TrimSpace(value), ",")
		if o.Bracketed() && (!strings.HasPrefix(list, "[") || !strings.HasSuffix(list, "]")) {
			return errors.New("lacks the square brackets that this list needs; give it as a YAML list")
		}
	case Dict:
		if slices.Contains(dictsOfLists, o.Name) {
			return checkDictOfLists(value)
		}
		return checkDict(value)
	case URI:
		if !validURI(value) {
			return errors.New(
				"is not a URI; it needs a scheme and one host, with special characters in a password URL-encoded",
			)
		}
	case IPAddress:
		if !validIP(value) {
			return errors.New("is not an IP address; give it without a port, prefix or brackets")
		}
	case Hostname:
		if !validHostname(value, hostLabel) {
			return errors.New("is not a host name; give it without a scheme, port or path")
		}
	case HostAddress, HostDomain:
		isDomain := o.Type == HostDomain && validHostname(value, domainLabel)
		if !validIP(value) && !validHostname(value, hostLabel) && !isDomain {
			return errors.New("is not a host name or IP address; give it without a scheme, port or path")
		}
	default:
		_, ok := o.Choice(value)
		if !ok && len(o.Choices) > 0 {
			return o.notAChoice()
		}
	}
	return nil
}

// Choice returns the choice that value spells. It ignores case where nothing matches
// exactly, because the generator does not say which options do.
func (o *Option) Choice(value string) (spelling string, ok bool) {
	for _, choice := range o.Choices {
		if choice.Value == value {
			return value, true
		}
		if strings.EqualFold(choice.Value, value) {
			spelling, ok = choice.Value, true
		}
	}
	return spelling, ok
}

func (o *Option) notAChoice() error {
	choices := make([]string, len(o.Choices))
	for i, choice := range o.Choices {
		choices[i] = strconv.Quote(choice.Value)
	}
	return fmt.Errorf("is not one of %s", strings.Join(choices, ", "))
}

const digits = `[0-9]+(_[0-9]+)*`

var (
	integerText = regexp.MustCompile(`^[-+]?` + digits + `$`)
	floatText   = regexp.MustCompile(`^[-+]?(` + digits + `\.?|(` + digits + `)?\.` + digits + `)` +
		`([eE][-+]?` + digits + `)?$|^(?i)[-+]?(inf|infinity|nan)$`)
)

// maxDigits is where Python stops converting text to an integer.
const maxDigits = 4300

func (o *Option) checkNumber(value string) error {
	switch {
	case value == "":
		return nil // read as None
	case o.Type == Float && !floatText.MatchString(value):
		return errors.New("is not a number")
	case o.Type != Float && (len(value) > maxDigits || !integerText.MatchString(value)):
		return errors.New("is not a whole number in decimal digits")
	}
	number, low, high := o.number(value), o.number(o.Min), o.number(o.Max)
	if o.Type == Port && (number.Sign() < 0 || number.Cmp(big.NewFloat(65535)) > 0) {
		return errors.New("is not a port; use 0 to 65535")
	}
	switch {
	case len(o.Choices) > 0:
		if !slices.ContainsFunc(o.Choices, func(c Choice) bool {
			choice := o.number(c.Value)
			return number != nil && choice != nil && choice.Cmp(number) == 0
		}) {
			return o.notAChoice()
		}
	case number == nil: // NaN passes every bound
	case low != nil && number.Cmp(low) < 0:
		return fmt.Errorf("is below the minimum %s", o.Min)
	case high != nil && number.Cmp(high) > 0:
		return fmt.Errorf("is above the maximum %s", o.Max)
	}
	return nil
}

// number reads text as Python does: integers exactly, and the rest as a float64.
// It returns nil for NaN and for what is not a number.
func (o *Option) number(text string) *big.Float {
	text = strings.ReplaceAll(text, "_", "")
	if o.Type != Float {
		if integer, ok := new(big.Int).SetString(text, 10); ok {
			return new(big.Float).SetInt(integer)
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(f) {
		return nil
	}
	return big.NewFloat(f)
}

func checkDict(value string) error {
	if strings.TrimSpace(value) == "" {
		return nil
	}
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(value, ",") {
		key, _, found := strings.Cut(pair, ":")
		key = strings.TrimSpace(key)
		switch {
		case !found || key == "":
			return errors.New("is not a list of key:value pairs; give it as a map")
		case seen[key]:
			return errors.New("has the same key twice")
		}
		seen[key] = true
	}
	return nil
}

var (
	bracketed   = regexp.MustCompile(`\[[^\]]*\]`)
	pairsOfList = regexp.MustCompile(`^([^:,]+:\s*\[\]\s*(,|$))*$`)
)

func checkDictOfLists(value string) error {
	pairs := bracketed.ReplaceAllString(strings.TrimSpace(value), "[]")
	if !pairsOfList.MatchString(pairs) {
		return errors.New(`is not a dict of bracketed lists; give it as text, such as "a:[b,c],d:[e]"`)
	}
	return checkDict(pairs)
}

func validIP(value string) bool {
	address, err := netip.ParseAddr(value)
	return err == nil && address.Zone() == ""
}

var (
	hostLabel   = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)
	domainLabel = regexp.MustCompile(`^\w([-\w]{0,61}\w)?$`)
	topLabel    = regexp.MustCompile(`[-A-Za-z]`)
)

func validHostname(value string, label *regexp.Regexp) bool {
	labels := strings.Split(strings.TrimSuffix(value, "."), ".")
	return len(value) <= 253 && topLabel.MatchString(labels[len(labels)-1]) &&
		!slices.ContainsFunc(labels, func(l string) bool { return !label.MatchString(l) })
}

// net/url is both stricter (in the path) and laxer (in the user) than oslo.config's RFC 3986 check.
var (
	uriChar = `[-\w.~!$&'()*+,;=]|%[0-9A-Fa-f]{2}`
	uriText = regexp.MustCompile(`^[A-Za-z][-+.A-Za-z0-9]*://(?:(?:` + uriChar + `|:)+@)?` +
		`(?:\[([0-9A-Fa-f:.]+)(?:%[-\w.~%]+)?\]|((?:` + uriChar + `)+))(?::[0-9]{0,5})?(?:[/?#]|$)`)
	dottedQuad = regexp.MustCompile(`^([0-9]{1,3}\.){3}[0-9]{1,3}$`)
)

func validURI(value string) bool {
	match := uriText.FindStringSubmatch(value)
	switch {
	case match == nil:
		return false
	case match[1] != "":
		return strings.Contains(match[1], ":") && validIP(match[1])
	}
	return !dottedQuad.MatchString(match[2]) || validIP(match[2])
}
