"""STEP assemblies of boxes, with one entity to a line."""

from __future__ import annotations

from meshes import QUADS, Point, box

HEADER = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
"""


def numbers(values: Point) -> str:
    return "(" + ",".join(f"{value:.15E}" for value in values) + ")"


def difference(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


class Product:
    def __init__(self, file: StepFile, name: str, items: list[str], context: str) -> None:
        self.origin = file.axis((0, 0, 0))
        self.items = [self.origin, *items]
        self.context = context
        self.representation = file.add("")
        named = file.add(f"PRODUCT('{name}','{name}','',({file.product_context}))")
        self.formation = file.add(f"PRODUCT_DEFINITION_FORMATION('','',{named})")
        self.definition = file.add(f"PRODUCT_DEFINITION('design','',{self.formation},{file.definition_context})")
        self.shape = file.add(f"PRODUCT_DEFINITION_SHAPE('','',{self.definition})")
        file.add(f"SHAPE_DEFINITION_REPRESENTATION({self.shape},{self.representation})")


class StepFile:
    """Each method that makes an entity returns its reference, such as "#12"."""

    def __init__(self) -> None:
        self.entities: dict[str, str] = {}
        self.products: list[Product] = []
        application = self.add("APPLICATION_CONTEXT('')")
        self.product_context = self.add(f"PRODUCT_CONTEXT('',{application},'mechanical')")
        self.definition_context = self.add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')")
        self.millimetres = self.context(".MILLI.")

    def add(self, entity: str) -> str:
        reference = f"#{len(self.entities) + 1}"
        self.entities[reference] = entity
        return reference

    def context(self, prefix: str) -> str:
        length = self.add(f"(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT({prefix},.METRE.))")
        angle = self.add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))")
        units = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))"
        return self.add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) {units} REPRESENTATION_CONTEXT('',''))")

    def point(self, at: Point) -> str:
        return self.add(f"CARTESIAN_POINT('',{numbers(at)})")

    def direction(self, along: Point) -> str:
        return self.add(f"DIRECTION('',{numbers(along)})")

    def axis(self, at: Point, z: Point = (0, 0, 1), x: Point = (1, 0, 0)) -> str:
        return self.add(f"AXIS2_PLACEMENT_3D('',{self.point(at)},{self.direction(z)},{self.direction(x)})")

    def faces(self, corners: list[Point]) -> list[str]:
        points = [self.point(corner) for corner in corners]
        vertices = [self.add(f"VERTEX_POINT('',{point})") for point in points]
        edges: dict[tuple[int, int], str] = {}

        def use(start: int, end: int) -> str:
            a, b = sorted((start, end))
            if (a, b) not in edges:
                vector = self.add(f"VECTOR('',{self.direction(difference(corners[b], corners[a]))},1.)")
                line = self.add(f"LINE('',{points[a]},{vector})")
                edges[a, b] = self.add(f"EDGE_CURVE('',{vertices[a]},{vertices[b]},{line},.T.)")
            return self.add(f"ORIENTED_EDGE('',*,*,{edges[a, b]},{'.T.' if start < end else '.F.'})")

        faces = []
        for quad in QUADS:
            loop = self.add(f"EDGE_LOOP('',({','.join(use(quad[i - 1], quad[i]) for i in range(4))}))")
            u, v = (difference(corners[quad[i]], corners[quad[0]]) for i in (1, 3))
            normal = (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
            plane = self.add(f"PLANE('',{self.axis(corners[quad[0]], normal, u)})")
            bound = self.add(f"FACE_OUTER_BOUND('',{loop},.T.)")
            faces.append(self.add(f"ADVANCED_FACE('',({bound}),{plane},.T.)"))
        return faces

    def solid(self, at: Point = (0, 0, 0), size: Point = (10, 10, 10)) -> str:
        shell = self.add(f"CLOSED_SHELL('',({','.join(self.faces(box(at, size)))}))")
        return self.add(f"MANIFOLD_SOLID_BREP('',{shell})")

    def sheet(self, faces: list[str]) -> str:
        shell = self.add(f"OPEN_SHELL('',({','.join(faces)}))")
        return self.add(f"SHELL_BASED_SURFACE_MODEL('',({shell}))")

    def product(self, name: str, *items: str, context: str = "") -> Product:
        self.products.append(Product(self, name, list(items), context or self.millimetres))
        return self.products[-1]

    def usage(self, parent: Product, child: Product) -> str:
        return self.add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{parent.definition},{child.definition},$)")

    def place(self, parent: Product, child: Product, at: Point = (0, 0, 0), x: Point = (1, 0, 0)) -> str:
        """Returns the relationship that holds the placement."""
        parent.items.append(self.axis(at, x=x))
        how = self.add(f"ITEM_DEFINED_TRANSFORMATION('','',{child.origin},{parent.items[-1]})")
        link = self.add(
            f"(REPRESENTATION_RELATIONSHIP('','',{child.representation},{parent.representation}) "
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({how}) SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{self.usage(parent, child)})")
        self.add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({link},{shape})")
        return link

    def assembly(self, *children: tuple[Product, float]) -> list[str]:
        """A top product, with each child at its x."""
        top = self.product("top")
        return [self.place(top, child, (x, 0, 0)) for child, x in children]

    def text(self) -> str:
        for each in self.products:
            self.entities[each.representation] = f"SHAPE_REPRESENTATION('',({','.join(each.items)}),{each.context})"
        lines = "".join(f"{reference}={entity};\n" for reference, entity in self.entities.items())
        return HEADER + lines + "ENDSEC;\nEND-ISO-10303-21;\n"
