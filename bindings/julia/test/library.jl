function in_new_process(program, environment...)
    command = addenv(`$(Base.julia_cmd()) --startup-file=no -e $("using MXLoom; " * program)`, environment...)
    output = IOBuffer()
    process = run(pipeline(ignorestatus(command); stdout=output, stderr=output))
    return process.exitcode, String(take!(output))
end

@testset "a missing library lists the path" begin
    absent = joinpath(mktempdir(), "libmxloom.so")
    refusal = withenv(() -> caught(MXLoom.start_library), "MXLOOM_LIBRARY" => absent)
    @test refusal isa LibraryError && occursin("Tried $absent", refusal.msg)
end

@testset "the library is looked for beside each Python on the path" begin
    root = mktempdir()
    files = [joinpath(root, "lib", folder, "mxloom_native", "libmxloom.so") for folder in (
        "python3.11/site-packages", "python3.12/dist-packages", "python2.7/site-packages",
    )]
    foreach(file -> (mkpath(dirname(file)); touch(file)), files)
    path = join([mkpath(joinpath(root, "bin")), "bin", joinpath(root, "absent", "bin")], ':')
    cd(root) do
        found = withenv(MXLoom.library_paths, "MXLOOM_LIBRARY" => nothing, "PATH" => path)
        @test normpath.(found) == [files[1:2]; "libmxloom.so"]
        @test withenv(MXLoom.library_paths, "MXLOOM_LIBRARY" => "own.so") == [abspath("own.so")]
    end
end

@testset "a library of another spec is refused" begin
    refusal = caught(() -> MXLoom.start_library("another"))
    @test refusal isa LibraryError
    @test occursin("another spec", refusal.msg) && occursin(first(MXLoom.library_paths()), refusal.msg)
end

@testset "exit from a callback, with live objects" begin
    program = """
    x = ND.ones(1)
    push!(set_updater!((_...) -> exit(3), init!(KVStores.create(), 1, x)), 1, x)
    """
    @test in_new_process(program) == (3, "")
end

@testset "Ctrl-C inside a callback comes out of the call" begin
    program = """
    Base.exit_on_sigint(false)
    x = ND.ones(1)
    store = set_updater!(init!(KVStores.create(), 1, x)) do _...
        ccall(:kill, Cint, (Cint, Cint), getpid(), Base.SIGINT)
        sleep(60)
    end
    try push!(store, 1, x) catch stop print(stop, only(x + x)) end
    """
    @test in_new_process(program) == (0, "InterruptException()2.0")
end
