// cloth.yaml in Bullet, for the benchmark "cloth": the same grid with one diagonal a cell, the same
// pins, mass and step, 40 iterations, and the links reordered for speed. Prints its last stretch.
#include <BulletSoftBody/btSoftBodyHelpers.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

namespace
{

constexpr int side = 100; // vertices
constexpr int steps = 120;
constexpr int iterations = 40;
constexpr int first_two_corners = 1 | 2;
constexpr btScalar step = btScalar(1) / 60; // s
constexpr btScalar mass = 0.8;              // kg

void print_stretch(const btSoftBody &cloth)
{
    double sum = 0;
    double worst = 0;
    for (int i = 0; i < cloth.m_links.size(); i++) {
        const btSoftBody::Link &link = cloth.m_links[i];
        const double strain = link.m_n[0]->m_x.distance(link.m_n[1]->m_x) / link.m_rl - 1;
        sum += std::abs(strain);
        worst = std::max(worst, strain);
    }
    std::printf("mean=%g worst=%g\n", sum / cloth.m_links.size(), worst);
}

} // namespace

int main()
{
    btSoftBodyRigidBodyCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btSoftRigidDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.getWorldInfo().m_gravity = btVector3(0, 0, -9.81);

    const std::unique_ptr<btSoftBody> cloth(btSoftBodyHelpers::CreatePatch(
        world.getWorldInfo(), btVector3(-1, -1, 0), btVector3(1, -1, 0), btVector3(-1, 1, 0),
        btVector3(1, 1, 0), side, side, first_two_corners, true));
    cloth->setTotalMass(mass);
    cloth->m_cfg.piterations = iterations;
    btSoftBodyHelpers::ReoptimizeLinkOrder(cloth.get());
    world.addSoftBody(cloth.get());
    for (int i = 0; i < steps; i++) {
        world.stepSimulation(step, 0);
    }
    print_stretch(*cloth);
    world.removeSoftBody(cloth.get());
}
