# Every function and constructor of a namespace, under each of its names, passes its arguments on.
use v5.26;
use warnings;
use mro;
use B              ();
use Compress::Zlib qw(crc32);
use Symbol         qw(qualify_to_ref);
use Test::More;

use AI::MXLoom qw(mx);

my ( %seen, @wrong, $received );
my @waiting = (mx);
my $classes = \%AI::MXLoom::Internal::Spec::CLASSES;
no warnings qw(once redefine);
local *AI::MXLoom::Internal::Call::function      = sub { shift; shift; $received = "@_"; return };
local *AI::MXLoom::Internal::Subclass::construct = sub { shift; $received = "@_"; die "constructed\n" };

my $count = 0;
while ( my $package = shift @waiting ) {
    next if $seen{$package}++;
    push @waiting, @{ mro::get_linear_isa($package) } if !$package->isa('AI::MXLoom::Object');
    for my $name ( sort grep { /\A(?!import|BEGIN|AUTOLOAD)[[:alpha:]]\w*\z/ } keys %{ *{ qualify_to_ref("${package}::") } } ) {
        my $code = *{ qualify_to_ref( $name, $package ) }{CODE} or next;
        next if B::svref_2object($code)->FILE =~ /Idioms/;
        undef $received;
        my $result = eval { $package->$code(qw(a b)) };
        if    ( defined $received )                              { $count++; push @wrong, "$package->$name" if $received ne 'a b' }
        elsif ( ( $result // q{} ) =~ /\AAI::MXLoom::[\w:]+\z/ ) {
            push @waiting, $result;
            push @wrong, "$package->$name" if ( $classes->{$result} // {} )->{constructor} && $name =~ /\A[A-Z]/;
        }
        elsif ( $name =~ /\A[A-Z]/ && !$package->isa('AI::MXLoom::Object') ) { push @wrong, "$package->$name" }
    }
}
cmp_ok $count, '>', 1200, 'the functions were found';
is_deeply \@wrong, [], 'and none loses an argument';

my $types = \%AI::MXLoom::Internal::Spec::TYPES;
my @names = grep { $types->{$_}{kind} eq 'object' } sort keys %{$types};
is_deeply [ map { $AI::MXLoom::Internal::Spec::PACKAGE_OF_ID{ crc32($_) & 0x7fffffff } } @names ], [ map { $types->{$_}{package} } @names ],
  'the ABI identifies a class by the checksum of its name';

for my $record ( grep { $_->{kind} eq 'record' } @{$types}{ sort keys %{$types} } ) {
    my @fields = @{ $record->{fields} };
    my $value  = bless [@fields], $record->{package};
    is_deeply [ map { $value->$_ } @fields ], \@fields, "each accessor of $record->{package} reads its own field";
}

# Perl reads `Package::Class->new` as a call of the subroutine `Class`, if the package has one.
my @hidden = grep { defined &{$_} } sort keys %{$classes};
cmp_ok scalar @hidden, '>', 50, 'many classes share their name with a subroutine';
is_deeply [ map { *{ qualify_to_ref($_) }{CODE}->() } @hidden ], \@hidden, 'which then gives the class';

is_deeply [ mx->gluon->SymbolBlock, mx->mod->Module, mx->mod->BucketingModule, mx->io->DataDesc ],
  [ map { "AI::MXLoom::$_" } qw(Gluon::SymbolBlock Module BucketingModule DataDesc) ], 'as does a constructor that needs arguments, for its class methods';
for ( [ mx->gluon, 'SymbolBlock' ], [ mx->mod, 'Module' ], [ mx->mod, 'BucketingModule' ], [ mx->io, 'DataDesc' ] ) {
    my ( $namespace, $name ) = @{$_};
    eval { $namespace->$name('one') };
    is $received, 'one', "$name constructs from one argument";
    undef $received;
}

done_testing;
