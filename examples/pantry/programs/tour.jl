# Calls the pantry with every type of its spec. The argument names a file to write.
using Pantry, Serialization

function caught(body, type)
    try
        body()
        return "no error"
    catch error
        return error isa type ? error.msg : rethrow()
    end
end

line(title, parts...; between=" ") = println(title, ": ", join(parts, between))

file = only(ARGS)
line("limits", tally(typemax(Int)), tally(typemin(Int)), tally())
line("overflow", caught(() -> tally(typemax(Int), 1), InvalidValueError))
line("strings", "[$(shout(text=""))]", "[$(shout(text="crème 寿司 🍮"))]", "[$(shout())]")
line("keywords", case("wine"), case("ale"; lambda=6, stop=false, data=Symbol("100 g")); between="; ")
line("bytes", barcode(UInt8[1, 0, 255])...)
line("map", tag(year=1999, jam=2))
line("any", hand_back("seven"))
line("scope", imperial(() -> weigh(56.7)), weigh(56.7))
# The same bytes as the other languages' trays, whose first axis is Julia's last dimension.
line("array", Baking.totals([1 4; 2 5; 3 6], 2)...)
line("shape", reverse(Baking.cut((9, 8), (nothing, 2)))...)

shelf = Shelf("low"; items=[("egg", 2), (name="flour", count=9, unit=Symbol("100 g"), stop=30)])
put!(shelf, Item(name="sugar", count=3, unit=:cuillère))
shelf.label = "top"
flour = get(shelf, 2)
line("optional", flour.name, flour.stop, get(shelf, "egg").stop, get(shelf, "tea"))
line("union", find(shelf, "egg").name, find(shelf, "tea") === true ? "other" : "?")
least, most = extremes(shelf)
line("records", least.name, most.name, by_name(shelf)["sugar"].unit)
line("callback", where(item -> item.count > 2, shelf)...)
line("thrown", caught(() -> where(shelf, _ -> throw(OverflowError("burnt"))), OverflowError))
shortages = [caught(() -> take!(shelf, name; count=5), ShortageError) for name in ("egg", "caviar")]
bound = match(r"at least 1", caught(() -> take!(shelf, "egg"; count=0), InvalidValueError))
line("errors", shortages..., bound.match; between="; ")
save(shelf, file)
absent = caught(() -> load(Shelf, "$file.absent"), FileError)
line("file", load(Shelf, file), occursin("absent", absent) ? "missing" : "?"; between="; ")
fridge = Fridge("door"; degrees=2.5, items=[("milk", 1)])
boiler = Cook(prepare=(_, item) -> "boiled $(item.name)")
line("subclass", Cook()(fridge), serve(boiler, fridge), fridge.degrees; between="; ")

fridge.degrees = 6.5
line("attribute", fridge.degrees)
push!(fridge.notes, "buy milk")
fridge.prices["milk"] = 90
refusal = caught(() -> push!(fridge.names, "tea"), InvalidTypeError)
fixed = occursin("read-only", refusal) ? "names are fixed" : "?"
line("live", only(fridge.notes), fridge.prices["milk"], fixed; between="; ")
boasting(word) = Cook(prepare=(self, item) -> "$(word[]) $(prepare(inherited(self), item))")
word = Ref("very")
boaster = boasting(word)
line("inherited", serve(boaster, fridge))
fridge.below, shelf.below = shelf, fridge
upper, lower, cook = deepcopy((fridge, shelf, boaster))
fridge.label, word[] = "emptied", "hardly"
sharing = upper.below === lower && lower.below === upper ? "shared" : "?"
line("copy", "$(upper.label) $(lower.label)", sharing, serve(cook, upper); between="; ")
serialize(file, (upper, lower))
upper, lower = deserialize(file)
line("bytes", "$(upper.label) $(only(upper.notes))", upper.below === lower ? "shared" : "?"; between="; ")
