/* The transforms of FBX models and textures. By the SDK's reference, a model's is
 *
 *     T * Roff * Rp * Rpre * R * Rpost^-1 * Rp^-1 * Soff * Sp * S * Sp^-1
 *
 * for translation, rotation and scale with their offsets and pivots. The two extra rotations and
 * the order of R's axes count only while RotationActive is set. */
#include "runtime/core/base/elementary.h"
#include "tools/scenec/import/fbx/fbx.h"

#include <math.h>

/* The values of InheritType, named for the order of the parent's (capital) and the child's rotation
 * and scale. Only RSrs is a plain product of matrices. */
enum { INHERIT_RrSs, INHERIT_RSrs, INHERIT_Rrs };

/* The axes in the order in which they turn, for each value of RotationOrder. */
enum { ORDER_COUNT = 6 };
static const char rotation_orders[ORDER_COUNT][4] = {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};

/* Exact at right angles, so that walls stay on their axes. */
static double sine_of_degrees(double degrees)
{
    const double radians_per_degree = 3.14159265358979323846 / 180;
    return fmod(degrees, 180) == 0 ? 0 : sp_sin(fmod(degrees, 360) * radians_per_degree);
}

/* Each of these makes its step the last that `matrix` takes. */

static void move(sp_matrix *matrix, const double offset[3], double sign)
{
    for (int row = 0; row < 3; row++)
        matrix->m[row][3] += sign * offset[row];
}

static void scale(sp_matrix *matrix, const double factors[3])
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            matrix->m[row][column] *= factors[row];
}

/* A `sign` of -1 with the reverse order undoes a rotation. */
static void rotate(sp_matrix *matrix, const double degrees[3], const char *order, double sign)
{
    for (; *order; order++) {
        int axis = *order - 'X';
        double sine = sine_of_degrees(sign * degrees[axis]);
        double cosine = sine_of_degrees(degrees[axis] + 90);
        double *a = matrix->m[(axis + 1) % 3];
        double *b = matrix->m[(axis + 2) % 3];
        for (int column = 0; column < 4; column++) {
            double turned = cosine * a[column] - sine * b[column];
            b[column] = sine * a[column] + cosine * b[column];
            a[column] = turned;
        }
    }
}

static void move_by(sp_matrix *matrix, const sp_fbx_object *object, const char *name, double sign)
{
    double offset[3];
    if (sp_fbx_vector(object, name, 0, offset))
        move(matrix, offset, sign);
}

static void scale_by(sp_matrix *matrix, const sp_fbx_object *object, const char *name)
{
    double factors[3];
    if (sp_fbx_vector(object, name, 1, factors))
        scale(matrix, factors);
}

static void rotate_by(sp_matrix *matrix, const sp_fbx_object *object, const char *name,
                      const char *order, double sign)
{
    double degrees[3];
    if (sp_fbx_vector(object, name, 0, degrees))
        rotate(matrix, degrees, order, sign);
}

/* ---- Models ---- */

static void rotate_model(sp_matrix *matrix, const sp_fbx_object *model)
{
    if (sp_fbx_number(model, "RotationActive", 1) == 0 ||
        sp_fbx_number(model, "RotationSpaceForLimitOnly", 0) != 0) {
        rotate_by(matrix, model, "Lcl Rotation", "XYZ", 1);
        return;
    }
    double order = sp_fbx_number(model, "RotationOrder", 0);
    bool is_euler = order >= 0 && order < ORDER_COUNT;
    rotate_by(matrix, model, "PostRotation", "ZYX", -1);
    rotate_by(matrix, model, "Lcl Rotation", rotation_orders[is_euler ? (int)order : 0], 1);
    rotate_by(matrix, model, "PreRotation", "XYZ", 1);
}

/* Takes the parent's scale off the axes of `local`, and puts on what the node inherits in its
 * place. The origin keeps the parent's whole transform. */
static void inherit_scale(sp_matrix *local, const sp_fbx_node *parent, sp_fbx_node *node)
{
    double type = sp_fbx_number(node->model, "InheritType", INHERIT_RSrs);
    if ((type != INHERIT_RrSs && type != INHERIT_Rrs) ||
        parent->scale[0] * parent->scale[1] * parent->scale[2] == 0)
        return;
    const double *inherited = type == INHERIT_RrSs ? parent->scale : parent->inherited_scale;
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++)
            local->m[row][column] *= inherited[column] / parent->scale[row];
        node->inherited_scale[column] = inherited[column];
        node->scale[column] *= inherited[column];
    }
}

sp_matrix sp_fbx_local_transform(const sp_fbx_node *parent, sp_fbx_node *node)
{
    const sp_fbx_object *model = node->model;
    sp_fbx_vector(model, "Lcl Scaling", 1, node->scale);
    for (int axis = 0; axis < 3; axis++)
        node->inherited_scale[axis] = 1;

    sp_matrix local = sp_matrix_identity();
    move_by(&local, model, "ScalingPivot", -1);
    scale(&local, node->scale);
    move_by(&local, model, "ScalingPivot", 1);
    move_by(&local, model, "ScalingOffset", 1);
    move_by(&local, model, "RotationPivot", -1);
    rotate_model(&local, model);
    move_by(&local, model, "RotationPivot", 1);
    move_by(&local, model, "RotationOffset", 1);
    move_by(&local, model, "Lcl Translation", 1);
    if (parent)
        inherit_scale(&local, parent, node);
    return local;
}

sp_matrix sp_fbx_geometric_transform(const sp_fbx_object *model)
{
    sp_matrix matrix = sp_matrix_identity();
    scale_by(&matrix, model, "GeometricScaling");
    rotate_by(&matrix, model, "GeometricRotation", "XYZ", 1);
    move_by(&matrix, model, "GeometricTranslation", 1);
    return matrix;
}

/* ---- Textures ---- */

sp_matrix sp_fbx_texture_transform(const sp_fbx_object *texture)
{
    static const sp_matrix swap = {{{0, 1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}};
    sp_matrix matrix = sp_fbx_number(texture, "UVSwap", 0) != 0 ? swap : sp_matrix_identity();
    move_by(&matrix, texture, "TextureScalingPivot", -1);
    scale_by(&matrix, texture, "Scaling");
    move_by(&matrix, texture, "TextureScalingPivot", 1);
    move_by(&matrix, texture, "TextureRotationPivot", -1);
    rotate_by(&matrix, texture, "Rotation", "XYZ", 1);
    move_by(&matrix, texture, "TextureRotationPivot", 1);
    move_by(&matrix, texture, "Translation", 1);
    return matrix;
}
