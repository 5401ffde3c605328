#version 330
// Places are in the camera's frame, with the hand's middle at 0 and the camera on the z axis.
uniform vec3 lens;  // the camera's distance, the picture's scale, and 1 to look along the light
uniform mat3 to_light;
in vec3 in_place, in_normal, in_rest, in_anatomy;
out vec3 place, normal, rest, anatomy;

void main() {
  place = in_place;
  normal = in_normal;
  rest = in_rest;
  anatomy = in_anatomy;
  if (lens.z > 0.5) {
    gl_Position = vec4(to_light * place * vec3(0.6, 0.6, -0.25), 1);
  } else {
    float depth = 1 - place.z / lens.x;
    gl_Position = vec4(place.xy * lens.y, -0.25 * place.z, depth);
  }
}
