"""Drawing a textured, lit mesh with OpenGL. It needs no screen, and no graphics card."""

import moderngl
import numpy as np

from recipes.arrays import Array
from recipes.opengl import WITH_NO_SCREEN

_VERTEX_SHADER = """
#version 330
uniform float side;
in vec3 position;
in vec4 attributes;
out vec4 blended;
void main() {
    gl_Position = vec4((position.xy + 0.5) / side * 2 - 1, position.z / (4 * side), 1);
    blended = attributes;
}
"""
_FRAGMENT_SHADER = """
#version 330
uniform sampler2D picture;
in vec4 blended;
out vec2 result;
void main() {
    result = texture(picture, (blended.xy + 0.5) / textureSize(picture, 0)).rg * blended.zw;
}
"""


class Renderer:
    """Draws square grey pictures of this side, with no perspective."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._gl = moderngl.create_context(standalone=True, **WITH_NO_SCREEN)
        self._gl.gc_mode = "auto"
        self._gl.enable(moderngl.DEPTH_TEST)
        self._program = self._gl.program(_VERTEX_SHADER, _FRAGMENT_SHADER)
        self._program["side"] = side
        self._target = self._gl.framebuffer(
            self._gl.renderbuffer((side, side), 2, dtype="f4"),
            self._gl.depth_renderbuffer((side, side)),
        )

    def draw(
        self, vertices: Array, triangles: Array, attributes: Array, texture: Array
    ) -> tuple[Array, Array]:
        """The grey levels, and how much of each pixel the mesh covers.

        Args:
            vertices: (n, 3) in the picture's pixels.
            attributes: (n, 4) each vertex's x and y in the texture, its light, and its opacity.
            texture: (height, width, 2) bytes: grey levels and opacities.
        """
        gl = self._gl
        picture = gl.texture(texture.shape[1::-1], 2, texture.tobytes())
        picture.repeat_x = picture.repeat_y = False
        picture.use()
        table = gl.buffer(np.hstack([vertices, attributes]).astype(np.float32).tobytes())
        corners = gl.buffer(triangles.astype(np.int32).tobytes())
        self._target.use()
        self._target.clear()
        gl.vertex_array(
            self._program, [(table, "3f 4f", "position", "attributes")], corners
        ).render()
        pixels = np.frombuffer(self._target.read(components=2, dtype="f4"), np.float32)
        grey, cover = pixels.reshape(self._side, self._side, 2).transpose(2, 0, 1)
        return 255 * grey, cover.clip(0, 1)


def normals(vertices: Array, triangles: Array) -> Array:
    """Each vertex's unit normal. It faces the camera where its triangles run clockwise."""
    first, second, third = vertices[triangles].transpose(1, 0, 2)
    sums = np.zeros_like(vertices)
    np.add.at(sums, triangles, np.cross(third - first, second - first)[:, None])
    return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))
