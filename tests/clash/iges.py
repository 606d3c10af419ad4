"""IGES files of subfigures, whose surfaces are the six sides of a cube."""

from __future__ import annotations

from meshes import QUADS, Point, box


class IgesFile:
    """Each method that makes an entity returns its number in the directory."""

    def __init__(self) -> None:
        self.directory: list[str] = []
        self.parameters: list[str] = []

    def add(self, kind: int, *values: object, is_blanked: bool = False, matrix: int = 0) -> int:
        number, first = len(self.directory) + 1, len(self.parameters) + 1
        words = [f"{value}," for value in (kind, *values)]
        words[-1] = words[-1][:-1] + ";"
        lines = ["".join(words[i : i + 5]) for i in range(0, len(words), 5)]
        self.parameters += [f"{line:64}{number:8}" for line in lines]
        self.directory.append(f"{kind:8}{first:8}" + f"{0:8}" * 4 + f"{matrix:8}{0:8}{is_blanked:02}000000")
        self.directory.append(f"{kind:8}{0:8}{0:8}{len(lines):8}{0:8}")
        return number

    def sides(self) -> list[int]:
        bilinear = (1, 1, 1, 1, 0, 0, 1, 0, 0, *(0.0, 0.0, 1.0, 1.0) * 2, 1.0, 1.0, 1.0, 1.0)
        corners = [[float(x) for i in (a, b, d, c) for x in box()[i]] for a, b, c, d in QUADS]
        return [self.add(128, *bilinear, *side, 0.0, 1.0, 0.0, 1.0) for side in corners]

    def subfigure(self, name: str, members: list[int]) -> int:
        return self.add(308, 0, f"{len(name)}H{name}", len(members), *members)

    def instance(self, subfigure: int, at: Point, is_blanked: bool = False) -> int:
        return self.add(408, subfigure, *map(float, at), 1.0, is_blanked=is_blanked)

    def text(self) -> str:
        header = [
            "1H,,1H;,1Ha,1Ha,1Ha,1Ha,32,308,15,308,15,1Ha,1.,2,2HMM,1,1.,",
            "15H20260101.000000,1.E-6,1000.,,,11,0;",
        ]
        sections = {"S": [""], "G": header, "D": self.directory, "P": self.parameters}
        sections["T"] = ["".join(f"{letter}{len(lines):7}" for letter, lines in sections.items())]
        return "".join(
            f"{line:72}{letter}{i + 1:7}\n" for letter, lines in sections.items() for i, line in enumerate(lines)
        )
