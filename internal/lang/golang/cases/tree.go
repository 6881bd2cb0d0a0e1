package cases

import (
	"go/ast"
	"go/token"
	"strconv"

	o "github.com/diffcatch/diffcatch/internal/lang/outline"
)

// converter makes an outline of one file.
type converter struct {
	file   *token.File
	source []byte
	// yields has the functions that return anything but an error.
	yields map[*o.Node]bool
}

func (c converter) place(n ast.Node) o.Place {
	return o.Place{Line: c.file.PositionFor(n.Pos(), false).Line, Source: c.source[c.file.Offset(n.Pos()):c.file.Offset(n.End())]}
}

func each[N ast.Node](c converter, nodes []N) (converted []*o.Node) {
	for _, n := range nodes {
		converted = append(converted, c.convert(n))
	}
	return converted
}

func (c converter) convert(node ast.Node) *o.Node {
	if node == nil {
		return nil
	}
	at := c.place(node)
	switch n := node.(type) {
	case *ast.Ident:
		if n.Name == o.True || n.Name == o.False || n.Name == o.Nil {
			return at.New(o.Literal, n.Name)
		}
		return at.New(o.Name, n.Name)
	case *ast.BasicLit:
		if content, err := strconv.Unquote(n.Value); err == nil {
			return at.New(o.Literal, o.Text(content))
		}
		return at.New(o.Literal, o.Number(n.Value))
	case *ast.SelectorExpr:
		return at.New(o.Member, n.Sel.Name, c.convert(n.X))
	case *ast.CallExpr:
		return at.New(o.Call, "", append([]*o.Node{c.convert(n.Fun)}, each(c, n.Args)...)...)
	case *ast.KeyValueExpr:
		return at.Keyed(c.convert(n.Key), c.convert(n.Value))
	case *ast.CompositeLit:
		if _, named := n.Type.(*ast.Ident); named || len(n.Elts) == 0 && n.Type != nil && !isCollection(n.Type) {
			return at.New(o.Call, "new", append([]*o.Node{c.convert(n.Type)}, each(c, n.Elts)...)...)
		}
		return at.New(o.List, "", each(c, n.Elts)...)
	case *ast.ParenExpr:
		return c.convert(n.X)
	case *ast.BinaryExpr:
		return at.Operation(n.Op.String(), c.convert(n.X), c.convert(n.Y))
	case *ast.UnaryExpr:
		return at.Operation(n.Op.String(), c.convert(n.X))
	case *ast.FuncLit:
		return c.function(at, "", n.Type, n.Body)
	case *ast.FuncDecl:
		return c.function(at, n.Name.Name, n.Type, n.Body)
	case *ast.TypeSpec:
		class := at.New(o.Class, n.Name.Name, at.New(o.Block, "", c.convert(n.Type)))
		if record, ok := n.Type.(*ast.StructType); ok {
			class.Params = namesOf(record.Fields)
		}
		return class
	case ast.Stmt, *ast.GenDecl, *ast.ValueSpec:
		if made := c.statement(node, at); made != nil {
			return made
		}
	}
	other := at.New(o.Other, "")
	ast.Inspect(node, func(n ast.Node) bool {
		if _, remark := n.(*ast.CommentGroup); n != nil && n != node && !remark {
			other.Kids = append(other.Kids, c.convert(n))
		}
		return n == node
	})
	return other
}

func isCollection(n ast.Expr) bool {
	_, isList := n.(*ast.ArrayType)
	_, isMap := n.(*ast.MapType)
	return isList || isMap
}

func (c converter) statement(node ast.Node, at o.Place) *o.Node {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return c.block(at, each(c, n.List))
	case *ast.ExprStmt:
		return c.convert(n.X)
	case *ast.DeclStmt:
		return c.convert(n.Decl)
	case *ast.GenDecl:
		return c.block(at, each(c, n.Specs))
	case *ast.ValueSpec:
		return assignment(at, each(c, n.Names), each(c, n.Values))
	case *ast.AssignStmt:
		if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
			return at.Operation(n.Tok.String(), c.convert(n.Lhs[0]), c.convert(n.Rhs[0]))
		}
		made := assignment(at, each(c, n.Lhs), each(c, n.Rhs))
		if n.Tok == token.ASSIGN {
			made.Name = replaces
		}
		return made
	case *ast.IncDecStmt:
		return at.Operation(n.Tok.String(), c.convert(n.X))
	case *ast.IfStmt:
		branch := at.New(o.If, "", c.convert(n.Cond), c.convert(n.Body))
		if n.Else != nil {
			branch.Kids = append(branch.Kids, at.Body(c.convert(n.Else)))
		}
		return at.New(o.Block, "", c.convert(n.Init), branch)
	case *ast.SwitchStmt:
		return at.New(o.Block, "", c.convert(n.Init), c.cases(c.convert(n.Tag), n.Body.List))
	case *ast.RangeStmt:
		return at.New(o.Loop, "", at.New(o.List, "", c.convert(n.Key), c.convert(n.Value)), c.convert(n.X), c.convert(n.Body))
	case *ast.ForStmt:
		return at.New(o.Loop, "", at.New(o.List, "", c.convert(n.Init).Kid(0)), at.New(o.Other, "", c.convert(n.Cond)), c.convert(n.Body))
	case *ast.ReturnStmt:
		return at.New(o.Return, "", each(c, n.Results)...)
	case *ast.BranchStmt:
		if n.Tok == token.CONTINUE {
			return at.New(o.Return, "")
		}
	}
	return nil
}

// replaces names an assignment to variables that are there already.
const replaces = "="

// block takes the statements of blocks within it as its own.
func (converter) block(at o.Place, statements []*o.Node) *o.Node {
	block := at.New(o.Block, "")
	for _, n := range statements {
		if n.Is(o.Block) {
			block.Kids = append(block.Kids, n.Kids...)
		} else {
			block.Kids = append(block.Kids, n)
		}
	}
	return block
}

func assignment(at o.Place, targets, values []*o.Node) *o.Node {
	switch len(values) {
	case 0:
		// Its value will come by a pointer or a later statement, so its name has to stand for it.
		return at.New(o.Assign, "", targets[0], targets[0])
	case 1:
		return at.New(o.Assign, "", append(targets, values[0])...)
	}
	return at.New(o.Assign, "", append(targets, at.New(o.List, "", values...))...)
}

// cases makes a chain of branches of a switch.
func (c converter) cases(tag *o.Node, clauses []ast.Stmt) *o.Node {
	if len(clauses) == 0 {
		return nil
	}
	clause, at := clauses[0].(*ast.CaseClause), c.place(clauses[0])
	body, condition := c.block(at, each(c, clause.Body)), at.New(o.Name, "default")
	if clause.List == nil && len(clauses) == 1 {
		return body
	}
	for i, value := range each(c, clause.List) {
		if tag != nil {
			value = at.Operation("==", tag, value)
		}
		if i > 0 {
			value = at.Operation("or", condition, value)
		}
		condition = value
	}
	branch := at.New(o.If, "", condition, body)
	if rest := c.cases(tag, clauses[1:]); rest != nil {
		branch.Kids = append(branch.Kids, at.Body(rest))
	}
	return branch
}

func (c converter) function(at o.Place, name string, signature *ast.FuncType, body *ast.BlockStmt) *o.Node {
	made := at.New(o.Func, name, at.New(o.Block, ""))
	if made.Params = namesOf(signature.Params); body != nil {
		made.Kids[0] = c.convert(body)
	}
	if results := signature.Results; results != nil && len(results.List) > 0 {
		c.yields[made] = string(c.place(results.List[0].Type).Source) != "error"
	}
	return made
}

func namesOf(fields *ast.FieldList) (names []string) {
	for _, field := range fields.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}
