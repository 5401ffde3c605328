#version 330
// Skin with creases, nails, a ring and a sleeve, under a lamp that casts shadows and two that do
// not. Colours are linear BGR. Alpha is the nearness to the camera.
uniform sampler2DShadow shadows;
uniform sampler2D blotches;
uniform mat3 to_light;
uniform vec3 back_colour, palm_colour, nail_colour, sleeve_colour;
uniform vec3 lamp, fill, fill_direction, ambient;
uniform vec4 marks;  // the strengths of creases, blotches, flushed tips and gloss
uniform vec4 wear;   // the sleeve's two ends along the arm, the ringed finger's x, and a seed
in vec3 place, normal, rest;
// How far along its digit: 0 at the knuckle, 3 at the tip. Then how much it faces as the palm
// does, and how much it is of the thumb.
in vec3 anatomy;
out vec4 colour;

float line(float offset, float width) { return max(0, 1 - abs(offset) / width); }

float creases(float along, float palmar, float thumb) {
  float joints = line(along - 1, 0.09) + line(along - 2, 0.11);
  float inner = joints + line(along - 0.5, 0.07) * (1 - thumb) + 0.5 * line(rest.y - 0.03, 0.03);
  float heart = line(rest.y - 0.82 - 0.28 * rest.x, 0.025) * step(rest.x, 0.18);
  float head = line(rest.y - 0.64 - 0.42 * rest.x, 0.025) * step(-0.25, rest.x);
  float life = line(length((rest.xy - vec2(0.42, 0.32)) * vec2(1, 0.9)) - 0.38, 0.025);
  inner += (heart + head + life) * step(along, 0.2) * step(0, rest.y) * 0.8;
  float outer = 0.7 * line(along - 1, 0.25) + 0.45 * line(along - 2, 0.2) + 0.3 * line(along, 0.2);
  return mix(outer, inner, palmar);
}

void main() {
  float along = anatomy.x;
  float palmar = smoothstep(-0.35, 0.35, anatomy.y);
  vec3 noise = texture(blotches, 0.3 * (rest.xy + 0.6 * rest.zz) + wear.w).rgb - 0.5;
  vec3 albedo = mix(back_colour, palm_colour, palmar * smoothstep(-0.25, 0.15, rest.y));
  albedo *= 1 + marks.y * (noise.x + noise.y * vec3(0.5, 0.5, -0.1));
  albedo *= 1 - marks.z * smoothstep(1.2, 3, along) * vec3(1, 1, 0.2);
  albedo *= 1 - marks.x * min(1, creases(along, palmar, anatomy.z)) * vec3(1, 1, 0.75);
  float nail = smoothstep(2.42, 2.52, along) * smoothstep(0.5, 0.65, -anatomy.y);
  albedo = mix(albedo, nail_colour, nail);
  bool is_ring = abs(along - 0.66) < 0.08 && abs(rest.x - wear.z) < 0.13;
  if (is_ring || (rest.y < wear.x && rest.y > wear.y)) albedo = sleeve_colour * (1 + noise.z);

  vec3 n = normalize(normal + 0.6 * marks.y * noise);
  vec3 towards_lamp = transpose(to_light)[2];
  vec3 in_light = to_light * (place + 0.04 * n) * vec3(0.3, 0.3, -0.125) + 0.5;
  float lit = 0.5 * (texture(shadows, in_light + vec3(0.006, 0.003, -0.003)) +
                     texture(shadows, in_light - vec3(0.006, 0.003, 0.003)));
  // Red light goes furthest under the skin, and so reaches round the edge of a shadow.
  vec3 wrap = vec3(0.08, 0.12, 0.3);
  vec3 light = lamp * max(vec3(0), dot(n, towards_lamp) + wrap) / (1 + wrap) * mix(wrap, vec3(1), lit);
  light += fill * max(0, 0.25 + 0.75 * dot(n, fill_direction));
  light += ambient * (0.55 + 0.45 * n.z);
  float gloss = pow(max(0, dot(n, normalize(towards_lamp + vec3(0, 0, 1)))), 16);
  vec3 seen = albedo * light + marks.w * (1 + nail) * gloss * lit * lamp;
  colour = vec4(pow(seen / (1 + 0.3 * seen), vec3(1 / 2.2)), clamp(0.5 + 0.25 * place.z, 0.02, 1));
}
