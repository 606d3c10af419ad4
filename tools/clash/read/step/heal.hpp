// Healing the shapes of a STEP file, in place of Open CASCADE's own step.
#pragma once
#include <STEPControl_Reader.hxx>

/// Makes a reader that has loaded its file give shapes as they are written.
void disable_healing(STEPControl_Reader &reader);

/// Does what Open CASCADE's reader does by default, but keeps the side that a spherical face is on.
/// `precision` is the file's own tolerance.
TopoDS_Shape heal(const TopoDS_Shape &shape, double precision);
