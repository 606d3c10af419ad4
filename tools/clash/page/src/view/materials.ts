// Colours and shading.
import {
  Color,
  DoubleSide,
  LineBasicMaterial,
  type Material,
  MeshBasicMaterial,
  MeshMatcapMaterial,
  type Plane,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import type { Kind } from "../data";

/** A colour of the style sheet. */
export function colourOf(name: Kind | "part-a" | "part-b"): Color {
  return new Color(getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
}

/** Replaces the last step before a fragment's colour is written. */
function withLight<Type extends Material>(material: Type, code: string): Type {
  const last = "#include <opaque_fragment>";
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(last, `${code}\n${last}`);
  };
  material.customProgramCacheKey = () => code;
  return material;
}

/** The lamps move with the camera. Each normal is turned to it, so mirrored and inside-out meshes look right. */
const lamps = `
  vec3 facing = normal.z < 0.0 ? -normal : normal;
  float key = max(dot(facing, normalize(vec3(-0.35, 0.65, 0.68))), 0.0);
  float shine = pow(max(dot(facing, normalize(vec3(-0.2, 0.36, 0.91))), 0.0), 40.0);
  outgoingLight = diffuseColor.rgb * (0.3 + 0.55 * key + 0.22 * facing.z) + 0.07 * shine;`;

export function shaded(color: Color, opacity: number, clippingPlanes: Plane[]): Material {
  const isGlass = opacity < 1;
  const material = new MeshMatcapMaterial({
    color,
    opacity,
    clippingPlanes,
    transparent: isGlass,
    depthWrite: !isGlass,
    side: DoubleSide,
    // Edges are drawn in front of their faces.
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
  });
  material.forceSinglePass = true;
  return withLight(material, lamps);
}

export function lines(color: Color, opacity: number, clippingPlanes: Plane[]): Material {
  return new LineBasicMaterial({ color, opacity, clippingPlanes, transparent: true, depthWrite: false });
}

/** `linewidth` is in pixels. */
export function wideLines(color: Color, linewidth: number): LineMaterial {
  return new LineMaterial({ color, linewidth, transparent: true, depthTest: false });
}

/** For a cut face. `slope` is 1 or -1, or 0 for no hatching. */
export function hatched(color: Color, slope: number): Material {
  const along = `(gl_FragCoord.x + ${slope.toFixed(1)} * gl_FragCoord.y) / ${devicePixelRatio.toFixed(2)}`;
  const hatching = `outgoingLight = mix(outgoingLight, vec3(1.0), mod(${along}, 10.0) < 1.5 ? 0.05 : 0.5);`;
  return withLight(new MeshBasicMaterial({ color, transparent: true, depthTest: false }), slope ? hatching : "");
}
