"""The equations of docs/fluids.md in plain NumPy, as they are written there, to test the kernels against."""

import numpy as np

RK3_3 = [(0, 1 / 3, 0), (-5 / 9, 15 / 16, 1 / 3), (-153 / 128, 8 / 15, 3 / 4)]


def ahead(values, axis, steps=1):
    """The lattice takes the last three axes, and those that it does not use have one site."""
    return np.roll(values, -steps, axis - 3)


def centred(values, axis, dx):
    return (ahead(values, axis) - ahead(values, axis, -1)) / (2 * dx)


def recover(state, vacuum, w):
    q, length = state[0] - vacuum, np.linalg.norm(state[1:], axis=0)
    gap = (q - length) * (q + length)
    e = 2 * gap / ((1 - w) * q + np.sqrt((1 - w)**2 * q**2 + 4 * w * gap))
    return np.array([e, *state[1:] / np.sqrt(q + w * e)])


def face_towards(q, axis, way):
    d1, d2, d3, d4 = (ahead(q, axis, way * (k + 1)) - ahead(q, axis, way * k) for k in range(-2, 2))
    b = [13 * (d2 - d1)**2 / 3 + (3 * d2 - d1)**2, 13 * (d3 - d2)**2 / 3 + (d2 + d3)**2,
         13 * (d4 - d3)**2 / 3 + (3 * d3 - d4)**2]
    g = [weight * (1 + abs(b[0] - b[2]) / (each + 1e-30)) for weight, each in zip((1, 6, 3), b)]
    face = q + (g[0] * (5 * d2 - 2 * d1) + g[1] * (d2 + 2 * d3) + g[2] * (4 * d3 - d4)) / (6 * sum(g))
    return np.where(face[0] > 0, face, q)


def ideal_flux(q, vacuum, axis, w):
    sides = []
    for e, *z in face_towards(q, axis, 1), ahead(face_towards(q, axis, -1), axis):
        z = np.array(z)
        root = np.sqrt((1 + w) * e + (z**2).sum(0))
        stress = z[axis] * z
        stress[axis] += w * e - (vacuum + ahead(vacuum, axis)) / 2
        sides.append((np.array([e + (z**2).sum(0), *z * root]), np.array([z[axis] * root, *stress]),
                      abs(z[axis]) / root))
    (left, left_flux, left_speed), (right, right_flux, right_speed) = sides
    s = np.maximum(left_speed, right_speed)
    return (left_flux + right_flux - (s + w**0.5) / (1 + s * w**0.5) * (right - left)) / 2


def viscous_flux(h, v, axis, nu, dx):
    def between(values):
        return (values + ahead(values, axis)) / 2

    slopes = np.array([(ahead(v, i) - v) / dx if i == axis else between(centred(v, i, dx)) for i in range(3)])
    shear = slopes[axis] + slopes[:, axis]
    shear[axis] -= 2 / 3 * np.trace(slopes)
    return -nu * between(h) * shear


def fluid_rates(state, a, a_dot, *, alpha, dx, w=1 / 3, nu=0, vacuum=0):
    """Returns them with e, W and v."""
    vacuum = vacuum + np.zeros_like(state[0])
    q = recover(state, vacuum, w)
    h = (1 + w) * q[0]
    v = q[1:] / np.sqrt(h + (q[1:]**2).sum(0))
    rates = np.zeros_like(state)
    rates[0] = a_dot / a * ((1 - 3 * w) * q[0] + 4 * vacuum)
    for axis in range(3):
        flux = ideal_flux(q, vacuum, axis, w)
        flux[1:] += viscous_flux(h, v, axis, nu, dx)
        rates -= a**(alpha - 1) * (flux - ahead(flux, axis, -1)) / dx
    return rates, q[0], 1 / np.sqrt(1 - (v**2).sum(0)), v


def evolved(state, rates_at, t, dt, steps):
    for step in range(steps):
        change = 0
        for keep, advance, time in RK3_3:
            change = keep * change + dt * rates_at(state, t + (step + time) * dt)
            state = state + advance * change
    return state
