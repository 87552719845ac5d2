// Compiles only if the compiler has the C23 features that the project uses. CMakeLists.txt and
// scripts/toolchain.sh both test a compiler with it.
constexpr int EXIT_STATUS = 0;
static_assert(true);

int main(int, char **) {
    [[maybe_unused]] alignas(8) typeof(nullptr) pointer = {};
    return EXIT_STATUS;
}
