# Uses each of the almanac's types.
use v5.26;
use warnings;

use POSIX       qw(strftime);
use Time::Local qw(timegm);

use Almanac qw(almanac);

sub shown {
    my ($time) = @_;
    return strftime( '%Y-%m-%d %H:%M:%S', gmtime $time ) . sprintf '.%03d', 1000 * ( $time - int $time );
}

say 'constants: ', almanac->FREEZING_POINT, ', ', scalar @{ almanac->SEASONS }, ' seasons';

my $dawn  = timegm( 0, 30, 6, 1, 2, 2031 ) + 0.25;
my $diary = almanac->Diary;
$diary->note( $dawn,          4.5 );
$diary->note( $dawn + 86_400, -1.5 );
say 'iterator: ', join ', ', map { shown( $_->taken ) . q{ } . $_->degrees } $diary->readings->all;
my $days = almanac->days_from($dawn);
$days->next for 1 .. 2;
say 'endless iterator: ',    shown( scalar <$days> );
say 'callback with times: ', shown( almanac->next_due( $dawn, sub { $_[0] + 3600 } ) );

my ( $lowest, $highest ) = @{ $diary->extremes };
say 'tuple: ', $lowest->degrees, ' to ', $highest->degrees;
say 'pairs: ', join ', ', map { "@{$_}" } @{ almanac->tally( [ [ hail => 2 ], [ rain => 7 ], [ hail => 3 ], [ rain => 101 ] ] ) };

sub kept { return scalar( () = $diary->readings->all ) }
my $before = $diary->draft->with( sub { $diary->note( $dawn, 9 ); $_[0] } );
say "context: $before before, kept ", kept();
eval { $diary->draft->with( sub { $diary->note( $dawn, 10 ); die { text => 'mine' } } ); 1 }
  or say "failed context: $@->{text}, kept ", kept();
my $inside = $diary->opened->with( sub { $diary->is_open ? 'open' : 'closed' } );
say "object as context: $inside inside, ", $diary->is_open ? 'open' : 'closed', ' after';

my $warden = { name => 'Al', deputy => { name => 'Bo' } };
my $isle   = almanac->in_capitals( [ 'isle', [ [ 'north', [ [ 'cape', [] ] ], $warden ] ] ] );
my $north  = $isle->parts->[0];
say 'recursive record: ', join( ' > ', map { $_->name } $isle, $north, $north->parts->[0] ), ', ', $north->warden->deputy->name;

my $grid = [ [ 1, 2, 3 ], [ 4, 5, 6 ] ];
say "typed array: @{ almanac->totals($grid) } | @{ almanac->totals( $grid, along => 1 ) }";
my $counted = almanac->numbered( [ 2, 3 ] );
say 'axis order: ', join( ' x ', @{ $counted->shape } ), ", element $counted->[0][2] ends the first row";
say 'wet days: ', almanac->count_wet_days( [ 0, 200 ] );

my @found = map { almanac->warmest($_) } [ $diary, almanac->Dial(30) ], [ $diary, almanac->Dial(0) ], [];
die "not the same diary\n" if $found[1] != $diary || !$diary->isa('Almanac::Thermometer');
say 'interface: ', join ', ', map { sprintf '%s %.1f', $_->label, $_->measure } @found;

eval { $diary->note( $dawn, 99 ); 1 }
  or printf "error fields: %.1f outside %d to %d, at %s\n", $@->degrees, @{ $@->limits }, shown( $@->rejected->taken );

say 'deprecated: ', almanac->to_kelvin(1);
