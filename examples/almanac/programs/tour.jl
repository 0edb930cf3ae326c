# Uses each of the almanac's types.
using Almanac, Dates

shown(moment) = Dates.format(moment, "yyyy-mm-dd HH:MM:SS.sss")
numbers(vector::Vector{Float64}) = join(Int.(vector), " ")

println("constants: $FREEZING_POINT, $(length(SEASONS)) seasons")

dawn = DateTime(2031, 3, 1, 6, 30, 0, 250)
diary = Diary()
note!(diary, dawn, 4.5)
note!(diary, dawn + Day(1), -1.5)
println("iterator: ", join(("$(shown(each.taken)) $(each.degrees)" for each in diary), ", "))
println("endless iterator: ", shown(first(Iterators.drop(days_from(dawn), 2))))
println("callback with times: ", shown(next_due(last -> last + Hour(1), dawn)))

lowest, highest = extremes(diary)
println("tuple: $(lowest.degrees) to $(highest.degrees)")
sums = tally([("hail", 2), ("rain", 7), ("hail", 3), ("rain", 101)])
println("pairs: ", join((join(each, " ") for each in sums), ", "))

before = within(draft(diary)) do count
    note!(diary, dawn, 9)
    count
end
println("context: $before before, kept $(length(collect(diary)))")
try
    within(draft(diary)) do _
        note!(diary, dawn, 10)
        error("mine")
    end
catch cause
    println("failed context: $(cause.msg), kept $(length(collect(diary)))")
end
state() = diary.is_open ? "open" : "closed"
println("object as context: $(within(state, diary)) inside, $(state()) after")

north = Region("north", [Region(name="cape", parts=[])], Warden(name="Al", deputy=Warden(name="Bo")))
isle = in_capitals(Region(name="isle", parts=[north]))
north = only(isle.parts)
println("recursive record: $(isle.name) > $(north.name) > $(north.parts[1].name), $(north.warden.deputy.name)")

grid = [1 2 3; 4 5 6]
println("typed array: $(numbers(totals(grid))) | $(numbers(totals(grid; along=2)))")
counted = numbered((2, 3))
println("axis order: $(join(size(counted), " x ")), element $(counted[1, 3]) ends the first row")
println("wet days: ", count_wet_days([0, 200]))

found = warmest.([[diary, Dial(30)], [diary, Dial(0)], []])
@assert found[2] === diary && all(each -> each isa Thermometer, found)
println("interface: ", join(("$(each.label) $(measure(each))" for each in found), ", "))

try
    note!(diary, dawn, 99)
catch cause
    (; degrees, limits, rejected) = cause::TooHotError
    println("error fields: $degrees outside $(limits[1]) to $(limits[2]), at $(shown(rejected.taken))")
end

println("deprecated: ", to_kelvin(1))
