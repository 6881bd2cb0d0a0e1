//nolint:revive // Package regexp documents these.
package lazy

func (p Pattern) Match(b []byte) bool { return p().Match(b) }

func (p Pattern) MatchString(s string) bool { return p().MatchString(s) }

func (p Pattern) Find(b []byte) []byte { return p().Find(b) }

func (p Pattern) FindIndex(b []byte) []int { return p().FindIndex(b) }

func (p Pattern) FindSubmatch(b []byte) [][]byte { return p().FindSubmatch(b) }

func (p Pattern) FindAllIndex(b []byte, n int) [][]int { return p().FindAllIndex(b, n) }

func (p Pattern) FindAllSubmatch(b []byte, n int) [][][]byte { return p().FindAllSubmatch(b, n) }

func (p Pattern) FindString(s string) string { return p().FindString(s) }

func (p Pattern) FindStringIndex(s string) []int { return p().FindStringIndex(s) }

func (p Pattern) FindStringSubmatch(s string) []string { return p().FindStringSubmatch(s) }

func (p Pattern) FindStringSubmatchIndex(s string) []int { return p().FindStringSubmatchIndex(s) }

func (p Pattern) FindAllString(s string, n int) []string { return p().FindAllString(s, n) }

func (p Pattern) FindAllStringIndex(s string, n int) [][]int { return p().FindAllStringIndex(s, n) }

func (p Pattern) FindAllStringSubmatch(s string, n int) [][]string {
	return p().FindAllStringSubmatch(s, n)
}

func (p Pattern) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return p().FindAllStringSubmatchIndex(s, n)
}

func (p Pattern) ReplaceAll(b, with []byte) []byte { return p().ReplaceAll(b, with) }

func (p Pattern) ReplaceAllFunc(b []byte, with func([]byte) []byte) []byte {
	return p().ReplaceAllFunc(b, with)
}

func (p Pattern) ReplaceAllString(s, with string) string { return p().ReplaceAllString(s, with) }

func (p Pattern) ReplaceAllLiteralString(s, with string) string {
	return p().ReplaceAllLiteralString(s, with)
}

func (p Pattern) ReplaceAllStringFunc(s string, with func(string) string) string {
	return p().ReplaceAllStringFunc(s, with)
}

func (p Pattern) ExpandString(to []byte, template, s string, match []int) []byte {
	return p().ExpandString(to, template, s, match)
}

func (p Pattern) Split(s string, n int) []string { return p().Split(s, n) }

func (p Pattern) SubexpIndex(name string) int { return p().SubexpIndex(name) }

func (p Pattern) String() string { return p().String() }
